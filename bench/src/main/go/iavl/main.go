// Overwrites random keys of an IAVL tree on goleveldb in synced blocks, and prints for each size of
// block that size and the updates a second. The tree has a cache of 4,000,000 nodes and no fast index.
//
//	iavl FOLDER KEYS UPDATES BLOCK...
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/cosmos/iavl"
	"github.com/cosmos/iavl/db"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	keys, updates := must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[3]))
	tree := iavl.NewMutableTree(must(db.NewGoLevelDB("bench", os.Args[1])), 4_000_000, true,
		iavl.NewNopLogger(), iavl.SyncOption(true), iavl.FlushThresholdOption(1<<30))
	write := func(count, block int, index func(turn int) int) {
		for turn := range count {
			must(tree.Set(fmt.Appendf(nil, "bench/%012d", index(turn)), fmt.Appendf(nil, "%08x", rand.Uint32())))
			if (turn+1)%block == 0 {
				_, _, err := tree.SaveVersion()
				must(0, err)
			}
		}
	}
	random := func(int) int { return rand.IntN(keys) }
	write(keys, 10_000, func(turn int) int { return turn })
	for _, argument := range os.Args[4:] {
		block := must(strconv.Atoi(argument))
		write(updates, block, random)
		began := time.Now()
		write(updates, block, random)
		fmt.Printf("%d %.0f\n", block, float64(updates)/time.Since(began).Seconds())
	}
}
