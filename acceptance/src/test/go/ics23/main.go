// Checks what 'quorate get --ics23' prints with the standard's own verifier.
// It reads JSON objects, and prints "exists", "absent" or "refused" for each.
package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"

	ics23 "github.com/cosmos/ics23/go"
)

type answer struct {
	Root               string
	Key, Record, Proof []byte
	Spec               ics23.ProofSpec
}

func main() {
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var a answer
		if err := in.Decode(&a); err != nil {
			log.Fatal(err)
		}
		fmt.Println(check(&a))
	}
}

func check(a *answer) string {
	var proof ics23.CommitmentProof
	root, err := hex.DecodeString(a.Root)
	switch {
	case err != nil || proof.Unmarshal(a.Proof) != nil:
		return "malformed"
	case ics23.VerifyMembership(&a.Spec, root, &proof, a.Key, a.Record):
		return "exists"
	case ics23.VerifyNonMembership(&a.Spec, root, &proof, a.Key):
		return "absent"
	}
	return "refused"
}
