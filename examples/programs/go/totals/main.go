// Totals adds up a column of decimal amounts in a table of JSON records, for each value of another
// column, and prints the sums as a JSON object. The sums are exact.
//
//	quorate job run 'totals("ledger", "Supplier", "Amount")'
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"regexp"

	"route/keys"
)

// A comma may mark thousands or decimals, so an amount with one is refused.
var decimal = regexp.MustCompile(`^[+-]?[0-9]+(?:\.([0-9]+))?$`)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "totals:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New("expected three arguments: TABLE GROUP_COLUMN AMOUNT_COLUMN")
	}
	table, groupColumn, amountColumn := args[0], args[1], args[2]
	sums := map[string]*big.Rat{}
	places := 0
	for key, value := range keys.Scan(table) {
		var row map[string]string
		if err := json.Unmarshal(value, &row); err != nil {
			return fmt.Errorf("%s is not a JSON object of strings: %w", key, err)
		}
		group, ok := row[groupColumn]
		if !ok {
			return fmt.Errorf("%s has no column %q", key, groupColumn)
		}
		parts := decimal.FindStringSubmatch(row[amountColumn])
		if parts == nil {
			return fmt.Errorf("the column %q of %s must be like -1234.50, but is %q", amountColumn, key, row[amountColumn])
		}
		amount, _ := new(big.Rat).SetString(parts[0])
		if sum, ok := sums[group]; ok {
			amount.Add(amount, sum)
		}
		sums[group] = amount
		places = max(places, len(parts[1]))
	}

	totals := map[string]string{}
	for group, sum := range sums {
		totals[group] = sum.FloatString(places)
	}
	return json.NewEncoder(os.Stdout).Encode(totals)
}
