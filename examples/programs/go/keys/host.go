//go:build wasip1

package keys

import (
	"bytes"
	"encoding/binary"
	"unsafe"
)

// Go passes a string as its address and its length, which is what Quorate expects.

//go:wasmimport quorate get
func hostGet(key string, out *byte, room int32) int32

//go:wasmimport quorate put
func hostPut(key string, value *byte, length int32)

//go:wasmimport quorate scan
func hostScan(key, after string, out *byte, room int32) int32

func get(key string) ([]byte, bool) {
	for value := make([]byte, 256); ; {
		size := int(hostGet(key, &value[0], int32(len(value))))
		if size < 0 {
			return nil, false
		}
		if size <= len(value) {
			return value[:size], true
		}
		value = make([]byte, size)
	}
}

func put(key string, value []byte) {
	hostPut(key, unsafe.SliceData(value), int32(len(value)))
}

func scan(key string, yield func(string, []byte) bool) {
	page, after := make([]byte, 16384), ""
	for {
		size := int(hostScan(key, after, &page[0], int32(len(page))))
		if size == 0 {
			return
		}
		if size > len(page) {
			page = make([]byte, size)
			continue
		}
		// An entry is the length of a key, the length of its value, and then the two.
		for entries := page[:size]; len(entries) > 0; {
			keyEnd := 8 + binary.LittleEndian.Uint32(entries)
			valueEnd := keyEnd + binary.LittleEndian.Uint32(entries[4:])
			after = string(entries[8:keyEnd])
			if !yield(after, bytes.Clone(entries[keyEnd:valueEnd])) {
				return
			}
			entries = entries[valueEnd:]
		}
	}
}
