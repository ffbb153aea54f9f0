//go:build !wasip1

package keys

import (
	"os"
	"path"
)

// pathOf makes a key relative: as in Quorate, a leading slash changes nothing.
func pathOf(key string) string { return path.Join(".", key) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func get(key string) ([]byte, bool) {
	if info, err := os.Stat(pathOf(key)); err != nil || info.IsDir() {
		return nil, false
	}
	value, err := os.ReadFile(pathOf(key))
	check(err)
	return value, true
}

func put(key string, value []byte) {
	check(os.MkdirAll(path.Dir(pathOf(key)), 0o777))
	check(os.WriteFile(pathOf(key), value, 0o666))
}

// scan reports whether the caller wants more.
func scan(key string, yield func(string, []byte) bool) bool {
	if info, err := os.Stat(pathOf(key)); err != nil || !info.IsDir() {
		return true
	}
	entries, err := os.ReadDir(pathOf(key))
	check(err)
	for _, entry := range entries {
		child := path.Join(pathOf(key), entry.Name())
		if value, ok := get(child); ok && !yield(child, value) || !scan(child, yield) {
			return false
		}
	}
	return true
}
