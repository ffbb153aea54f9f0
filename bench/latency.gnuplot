set terminal svg size 640,340 font "sans-serif,13" background "white"
set output "docs/latency.svg"
set xlabel "Writes offered a second"
set ylabel "Milliseconds to the verified result"
set key top left
set grid
set xrange [0:*]
set yrange [0:*]
plot "bench/target/latency.txt" using 1:3 with linespoints pointtype 7 linewidth 2 linecolor "#b3400e" title "99th percentile", \
  "" using 1:2 with linespoints pointtype 5 linewidth 2 linecolor "#1f5fa8" title "Median"
