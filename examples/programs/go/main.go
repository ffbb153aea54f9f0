// Route plans a day's deliveries from one depot, and prints the plan as JSON. It leaves out every
// stop for which the key closed/NAME exists. More rounds take longer, and tend to find a shorter plan.
//
//	GOOS=wasip1 GOARCH=wasm go build -o route.wasm
//	go run . "$(cat north.json)" 10
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"route/keys"
)

// These keep the solver's tables well within a job's memory, and its sums from overflowing.
const (
	maxStops      = 2000
	maxCoordinate = 1_000_000
	maxCapacity   = 1_000_000
	maxRounds     = 100_000
)

type point struct{ X, Y int }

type stop struct {
	Name string
	point
	Demand int
}

// A depot has as many vehicles as it needs, all of one capacity.
type depot struct {
	point
	Capacity int
	Stops    []stop
}

type report struct {
	Distance int      `json:"distance"`
	Closed   []string `json:"closed"`
	Routes   []trip   `json:"routes"`
}

type trip struct {
	Distance int      `json:"distance"`
	Load     int      `json:"load"`
	Stops    []string `json:"stops"`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "route:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("expected two arguments: DEPOT_JSON ROUNDS")
	}
	var d depot
	if err := json.Unmarshal([]byte(args[0]), &d); err != nil {
		return fmt.Errorf("DEPOT_JSON must be a text like that in north.json: %w", err)
	}
	if err := d.validate(); err != nil {
		return err
	}
	rounds, err := strconv.Atoi(args[1])
	if err != nil || rounds < 1 || rounds > maxRounds {
		return fmt.Errorf("ROUNDS must be a whole number from 1 to %d, but is %q", maxRounds, args[1])
	}
	return json.NewEncoder(os.Stdout).Encode(d.plan(rounds))
}

func (d depot) validate() error {
	switch {
	case d.Capacity < 1 || d.Capacity > maxCapacity:
		return fmt.Errorf("the capacity must be from 1 to %d, but is %d", maxCapacity, d.Capacity)
	case len(d.Stops) > maxStops:
		return fmt.Errorf("there may be %d stops, but there are %d", maxStops, len(d.Stops))
	case !d.onMap():
		return fmt.Errorf("the depot's x and y must be within %d of 0", maxCoordinate)
	}
	seen := map[string]bool{}
	for _, s := range d.Stops {
		switch {
		case s.Name == "" || strings.Contains(s.Name, "/") || strings.ContainsFunc(s.Name, unicode.IsControl):
			return fmt.Errorf("stop %q needs a name without slashes or control characters", s.Name)
		case seen[s.Name]:
			return fmt.Errorf("two stops are named %q", s.Name)
		case !s.onMap():
			return fmt.Errorf("the x and y of stop %q must be within %d of 0", s.Name, maxCoordinate)
		case s.Demand < 0 || s.Demand > d.Capacity:
			return fmt.Errorf("the demand of stop %q must be from 0 to %d, but is %d", s.Name, d.Capacity, s.Demand)
		}
		seen[s.Name] = true
	}
	return nil
}

func (p point) onMap() bool {
	return min(p.X, p.Y) >= -maxCoordinate && max(p.X, p.Y) <= maxCoordinate
}

func (d depot) plan(rounds int) report {
	result := report{Closed: []string{}, Routes: []trip{}}
	places := []stop{home: {point: d.point}}
	for _, s := range d.Stops {
		if _, closed := keys.Get("closed/" + s.Name); closed {
			result.Closed = append(result.Closed, s.Name)
		} else {
			places = append(places, s)
		}
	}

	solver := newSolver(places, d.Capacity)
	for _, r := range solver.solve(rounds).routes {
		if len(r.stops) == 0 {
			continue
		}
		t := trip{Distance: solver.length(r), Load: r.load}
		for _, place := range r.stops {
			t.Stops = append(t.Stops, places[place].Name)
		}
		result.Routes = append(result.Routes, t)
		result.Distance += t.Distance
	}
	return result
}
