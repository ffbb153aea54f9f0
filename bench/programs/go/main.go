// Kernels has four benchmark kernels, and is called as 'kernels NAME SIZE'. The programs in the
// other languages do the same work and print the same line.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

// A random is the state of Marsaglia's xorshift32.
type random uint32

const seed random = 2463534242

func (r *random) next() uint32 {
	*r ^= *r << 13
	*r ^= *r >> 17
	*r ^= *r << 5
	return uint32(*r)
}

func sieve(limit int) int64 {
	composite := make([]bool, limit+1)
	for n := 2; n*n <= limit; n++ {
		if !composite[n] {
			for multiple := n * n; multiple <= limit; multiple += n {
				composite[multiple] = true
			}
		}
	}
	var count int64
	for n := 2; n <= limit; n++ {
		if !composite[n] {
			count++
		}
	}
	return count
}

type body struct{ x, y, z, vx, vy, vz, mass float64 }

func energy(bodies []body) float64 {
	sum := 0.0
	for i, a := range bodies {
		sum += 0.5 * a.mass * (a.vx*a.vx + a.vy*a.vy + a.vz*a.vz)
		for _, b := range bodies[i+1:] {
			dx, dy, dz := a.x-b.x, a.y-b.y, a.z-b.z
			sum -= a.mass * b.mass / math.Sqrt(dx*dx+dy*dy+dz*dz)
		}
	}
	return sum
}

func advance(bodies []body, dt float64) {
	for i := range bodies {
		a := &bodies[i]
		for j := i + 1; j < len(bodies); j++ {
			b := &bodies[j]
			dx, dy, dz := a.x-b.x, a.y-b.y, a.z-b.z
			square := dx*dx + dy*dy + dz*dz
			pull := dt / (square * math.Sqrt(square))
			a.vx -= dx * b.mass * pull
			a.vy -= dy * b.mass * pull
			a.vz -= dz * b.mass * pull
			b.vx += dx * a.mass * pull
			b.vy += dy * a.mass * pull
			b.vz += dz * a.mass * pull
		}
		a.x += dt * a.vx
		a.y += dt * a.vy
		a.z += dt * a.vz
	}
}

// nbody moves a star and four planets in nearly circular orbits, in units that make the
// gravitational constant 1.
func nbody(steps int) int64 {
	bodies := []body{
		{0, 0, 0, 0, 0, 0, 40},
		{5, 0, 0.1, 0, 2.83, 0, 0.04},
		{0, 10, -0.2, -2, 0, 0, 0.01},
		{-20, 0, 0.3, 0, -1.41, 0, 0.002},
		{0, -30, -0.4, 1.15, 0, 0, 0.002},
	}
	for range steps {
		advance(bodies, 0.01)
	}
	return int64(energy(bodies) * 1e9)
}

type order struct {
	ID       int    `json:"id"`
	Customer string `json:"customer"`
	Quantity uint32 `json:"quantity"`
	Price    uint32 `json:"price"`
}

func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func generateOrders(r *random) []byte {
	orders := make([]order, 1000)
	for id := range orders {
		orders[id] = order{id, "c" + strconv.Itoa(int(r.next()%100)), r.next()%10 + 1, r.next() % 10000}
	}
	return marshal(orders)
}

func totalOrders(rounds int) int64 {
	r := seed
	var checksum uint32
	for range rounds {
		var orders []order
		if err := json.Unmarshal(generateOrders(&r), &orders); err != nil {
			panic(err)
		}
		totals := map[string]int64{}
		for _, o := range orders {
			totals[o.Customer] += int64(o.Quantity * o.Price)
		}
		for _, c := range marshal(totals) {
			checksum = 31*checksum + uint32(c)
		}
	}
	return int64(checksum)
}

func sort(count int) int64 {
	r := seed
	numbers := make([]int32, count)
	for i := range numbers {
		numbers[i] = int32(r.next())
	}
	slices.Sort(numbers)
	var checksum uint32
	for _, n := range numbers {
		checksum = 31*checksum + uint32(n)
	}
	return int64(checksum)
}

func main() {
	kernels := map[string]func(int) int64{"sieve": sieve, "nbody": nbody, "json": totalOrders, "sort": sort}
	if len(os.Args) == 3 {
		size, err := strconv.Atoi(os.Args[2])
		if kernel, ok := kernels[os.Args[1]]; ok && err == nil && 0 <= size && size <= 1e9 {
			fmt.Println(kernel(size))
			return
		}
	}
	fmt.Fprintln(os.Stderr, "Usage: kernels sieve|nbody|json|sort SIZE, where SIZE is from 0 to 1000000000.")
	os.Exit(1)
}
