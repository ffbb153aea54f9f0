// Reads a history as JSON Lines, and prints each key on which it is not shown to be linearizable.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/anishathalye/porcupine"
)

type step struct {
	Key, Kind, Expected, Value, Result string
	Began, Ended                       int64
}

// Every key begins with the value 0.
var register = porcupine.Model{
	Init: func() any { return "0" },
	Step: func(state, input, _ any) (bool, any) {
		held, s := state.(string), input.(step)
		switch s.Kind {
		case "WRITE":
			return true, s.Value
		case "SWAP":
			if held == s.Expected {
				return s.Result == "true", s.Value
			}
			return s.Result == "false", held
		case "INCREMENT":
			count, _ := strconv.Atoi(held)
			return s.Result == held, strconv.Itoa(count + 1)
		default:
			return s.Result == held, held
		}
	},
}

func main() {
	byKey := map[string][]porcupine.Operation{}
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var s step
		if err := in.Decode(&s); err != nil {
			log.Fatal(err)
		}
		byKey[s.Key] = append(byKey[s.Key], porcupine.Operation{Input: s, Call: s.Began, Return: s.Ended})
	}
	for key, steps := range byKey {
		if result := porcupine.CheckOperationsTimeout(register, steps, 5*time.Minute); result != porcupine.Ok {
			fmt.Println(key, result)
		}
	}
}
