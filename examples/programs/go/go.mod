module route

go 1.25
