//! Four benchmark kernels, called as `kernels NAME SIZE`. The programs in the other languages do
//! the same work and print the same line.

use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, env, process::ExitCode};

/// Marsaglia's xorshift32.
struct Random(u32);

impl Random {
    fn new() -> Self {
        Self(2463534242)
    }

    fn next(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }
}

fn mix(checksum: u32, value: u32) -> u32 {
    checksum.wrapping_mul(31).wrapping_add(value)
}

fn sieve(limit: usize) -> i64 {
    let mut composite = vec![false; limit + 1];
    for n in 2..=limit.isqrt() {
        if !composite[n] {
            for multiple in (n * n..limit + 1).step_by(n) {
                composite[multiple] = true;
            }
        }
    }
    composite.iter().skip(2).filter(|&&is| !is).count() as i64
}

struct Body {
    position: [f64; 3],
    velocity: [f64; 3],
    mass: f64,
}

impl Body {
    fn offset_from(&self, other: &Body) -> [f64; 3] {
        std::array::from_fn(|axis| self.position[axis] - other.position[axis])
    }
}

fn square([x, y, z]: [f64; 3]) -> f64 {
    x * x + y * y + z * z
}

fn energy(bodies: &[Body]) -> f64 {
    let mut sum = 0.0;
    for (i, a) in bodies.iter().enumerate() {
        sum += 0.5 * a.mass * square(a.velocity);
        for b in &bodies[i + 1..] {
            sum -= a.mass * b.mass / square(a.offset_from(b)).sqrt();
        }
    }
    sum
}

fn advance(mut bodies: &mut [Body], dt: f64) {
    while let [a, rest @ ..] = bodies {
        for b in rest.iter_mut() {
            let offset = a.offset_from(b);
            let pull = dt / (square(offset) * square(offset).sqrt());
            for (axis, distance) in offset.into_iter().enumerate() {
                a.velocity[axis] -= distance * b.mass * pull;
                b.velocity[axis] += distance * a.mass * pull;
            }
        }
        for axis in 0..3 {
            a.position[axis] += dt * a.velocity[axis];
        }
        bodies = rest;
    }
}

/// A star and four planets in nearly circular orbits, in units that make the gravitational
/// constant 1.
fn nbody(steps: usize) -> i64 {
    let body = |position, velocity, mass| Body {
        position,
        velocity,
        mass,
    };
    let mut bodies = [
        body([0.0, 0.0, 0.0], [0.0, 0.0, 0.0], 40.0),
        body([5.0, 0.0, 0.1], [0.0, 2.83, 0.0], 0.04),
        body([0.0, 10.0, -0.2], [-2.0, 0.0, 0.0], 0.01),
        body([-20.0, 0.0, 0.3], [0.0, -1.41, 0.0], 0.002),
        body([0.0, -30.0, -0.4], [1.15, 0.0, 0.0], 0.002),
    ];
    for _ in 0..steps {
        advance(&mut bodies, 0.01);
    }
    (energy(&bodies) * 1e9) as i64
}

#[derive(Serialize, Deserialize)]
struct Order {
    id: u32,
    customer: String,
    quantity: u32,
    price: u32,
}

fn generate_orders(random: &mut Random) -> String {
    let orders: Vec<Order> = (0..1000)
        .map(|id| Order {
            id,
            customer: format!("c{}", random.next() % 100),
            quantity: random.next() % 10 + 1,
            price: random.next() % 10000,
        })
        .collect();
    serde_json::to_string(&orders).expect("orders serialise")
}

fn json(rounds: usize) -> i64 {
    let mut random = Random::new();
    let mut checksum = 0;
    for _ in 0..rounds {
        let text = generate_orders(&mut random);
        let orders: Vec<Order> = serde_json::from_str(&text).expect("generated orders parse");
        let mut totals = BTreeMap::<String, u64>::new();
        for order in orders {
            *totals.entry(order.customer).or_default() += u64::from(order.quantity * order.price);
        }
        let report = serde_json::to_vec(&totals).expect("totals serialise");
        checksum = report.into_iter().map(u32::from).fold(checksum, mix);
    }
    checksum.into()
}

fn sort(count: usize) -> i64 {
    let mut random = Random::new();
    let mut numbers: Vec<i32> = (0..count).map(|_| random.next() as i32).collect();
    numbers.sort_unstable();
    numbers.into_iter().map(|n| n as u32).fold(0, mix).into()
}

fn run(args: &[String]) -> Option<i64> {
    let [_, name, size] = args else { return None };
    let size = size.parse().ok().filter(|&size| size <= 1_000_000_000)?;
    match name.as_str() {
        "sieve" => Some(sieve(size)),
        "nbody" => Some(nbody(size)),
        "json" => Some(json(size)),
        "sort" => Some(sort(size)),
        _ => None,
    }
}

fn main() -> ExitCode {
    let Some(result) = run(&env::args().collect::<Vec<_>>()) else {
        eprintln!("Usage: kernels sieve|nbody|json|sort SIZE, where SIZE is from 0 to 1000000000.");
        return ExitCode::FAILURE;
    };
    println!("{result}");
    ExitCode::SUCCESS
}
