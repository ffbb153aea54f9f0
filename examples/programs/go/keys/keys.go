// Package keys reads and writes Quorate's keys. In a native build a key is the file of that path
// under the working directory, so you can test without a cluster.
package keys

import "iter"

// Get returns the key's value, and whether it has one.
func Get(key string) (value []byte, ok bool) { return get(key) }

// Put stores a value. A transaction may do this, but a job may not.
func Put(key string, value []byte) { put(key, value) }

// Scan yields every key with a value beneath this one, at any depth. The order differs in a native
// build.
func Scan(key string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) { scan(key, yield) }
}
