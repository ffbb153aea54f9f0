package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// home is the depot's index among the places.
	home = 0

	stepsPerRound = 3500

	// A step cuts a run of at most maxRun stops out of each of at most maxCuts routes.
	maxCuts = 3
	maxRun  = 10
)

// A route starts and ends at the depot, which is not among its stops.
type route struct {
	stops []int
	load  int
}

type plan struct {
	routes   []route // At least one is empty, so that every stop fits somewhere.
	routeOf  []int   // For each place, an index into routes.
	distance int
}

// copyFrom reuses p's memory, which spares the search from collecting garbage.
func (p *plan) copyFrom(other *plan) {
	p.routes = slices.Grow(p.routes[:0], len(other.routes))[:len(other.routes)]
	for i, r := range other.routes {
		p.routes[i] = route{append(p.routes[i].stops[:0], r.stops...), r.load}
	}
	p.routeOf = append(p.routeOf[:0], other.routeOf...)
	p.distance = other.distance
}

// A solver searches by ruin and recreate: it takes some neighbouring stops out of a plan, and puts
// each back where it costs least. Its costs are integers, its seed is fixed, and it neither reads a
// clock nor ranges over a map, so that every run gives the same plan.
type solver struct {
	places   []stop
	capacity int
	distance [][]int
	nearest  [][]int // For each place, all the stops, nearest first.
	random   *rand.Rand
}

func newSolver(places []stop, capacity int) *solver {
	s := &solver{places: places, capacity: capacity, random: rand.New(rand.NewPCG(1, 2))}
	for _, from := range places {
		distance := make([]int, len(places))
		for i, to := range places {
			dx, dy := from.X-to.X, from.Y-to.Y
			// Unlike math.Hypot, math.Sqrt gives the same bits on every processor.
			distance[i] = int(math.Round(math.Sqrt(float64(dx*dx + dy*dy))))
		}
		nearest := s.allStops()
		slices.SortFunc(nearest, func(a, b int) int { return cmp.Or(distance[a]-distance[b], a-b) })
		s.distance = append(s.distance, distance)
		s.nearest = append(s.nearest, nearest)
	}
	return s
}

func (s *solver) allStops() []int {
	stops := make([]int, len(s.places)-1)
	for i := range stops {
		stops[i] = i + 1
	}
	return stops
}

func (s *solver) solve(rounds int) *plan {
	current := &plan{routes: []route{{}}, routeOf: make([]int, len(s.places))}
	if len(s.places) == 1 {
		return current
	}
	removed := s.allStops()
	s.recreate(current, removed)
	best, candidate := &plan{}, &plan{}
	best.copyFrom(current)

	// The search accepts a plan that is a little worse, to get out of a local optimum. It tolerates
	// up to an average leg at first, and nothing at the end.
	averageLeg := current.distance / len(s.places)
	steps := rounds * stepsPerRound
	for left := steps; left > 0; left-- {
		candidate.copyFrom(current)
		removed = s.ruin(candidate, removed[:0])
		s.recreate(candidate, removed)
		if tolerance := s.random.IntN(averageLeg*left/steps + 1); candidate.distance <= current.distance+tolerance {
			current, candidate = candidate, current
		}
		if current.distance < best.distance {
			best.copyFrom(current)
		}
	}
	return best
}

// ruin cuts runs of stops out of the routes that pass near a random stop, and appends them to removed.
func (s *solver) ruin(p *plan, removed []int) []int {
	cuts := 1 + s.random.IntN(maxCuts)
	cutRoutes := make([]int, 0, maxCuts)
	for _, place := range s.nearest[1+s.random.IntN(len(s.places)-1)] {
		if slices.Contains(cutRoutes, p.routeOf[place]) {
			continue
		}
		r := &p.routes[p.routeOf[place]]
		size := 1 + s.random.IntN(min(maxRun, len(r.stops)))
		start := slices.Index(r.stops, place) - s.random.IntN(size)
		start = max(0, min(start, len(r.stops)-size))
		for _, gone := range r.stops[start : start+size] {
			removed = append(removed, gone)
			r.load -= s.places[gone].Demand
		}
		p.distance -= s.length(*r)
		r.stops = slices.Delete(r.stops, start, start+size)
		p.distance += s.length(*r)

		if cutRoutes = append(cutRoutes, p.routeOf[place]); len(cutRoutes) == cuts {
			break
		}
	}
	return removed
}

func (s *solver) recreate(p *plan, stops []int) {
	s.random.Shuffle(len(stops), func(i, j int) { stops[i], stops[j] = stops[j], stops[i] })
	for _, place := range stops {
		s.insert(p, place)
	}
}

// insert puts a stop where it adds the least distance, among the routes that have room for it.
func (s *solver) insert(p *plan, place int) {
	demand, distance := s.places[place].Demand, s.distance[place]
	bestDetour, bestRoute, bestIndex := math.MaxInt, 0, 0
	for i, r := range p.routes {
		if r.load+demand > s.capacity {
			continue
		}
		previous := home
		for index := range len(r.stops) + 1 {
			next := home
			if index < len(r.stops) {
				next = r.stops[index]
			}
			if detour := distance[previous] + distance[next] - s.distance[previous][next]; detour < bestDetour {
				bestDetour, bestRoute, bestIndex = detour, i, index
			}
			previous = next
		}
	}

	r := &p.routes[bestRoute]
	r.stops = slices.Insert(r.stops, bestIndex, place)
	r.load += demand
	p.routeOf[place] = bestRoute
	p.distance += bestDetour
	if len(r.stops) == 1 && !slices.ContainsFunc(p.routes, func(r route) bool { return len(r.stops) == 0 }) {
		p.routes = append(p.routes, route{})
	}
}

func (s *solver) length(r route) int {
	length, previous := 0, home
	for _, next := range r.stops {
		length += s.distance[previous][next]
		previous = next
	}
	return length + s.distance[previous][home]
}
