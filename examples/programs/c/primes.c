// 'primes N' counts the primes up to N. It is plain C that knows nothing of Quorate.
//
//   clang --target=wasm32-wasi -O2 -mbulk-memory -ftls-model=local-exec -Wl,--strip-all -o primes.wasm primes.c
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_N 1000000000000LL

enum {
  // The square root of MAX_N. Every composite number up to MAX_N has a factor no larger.
  MAX_FACTOR = 1000000,
  // How many odd numbers are sieved at a time: few enough to stay in the processor's cache.
  SEGMENT = 1 << 16,
};

// An odd prime, and the place of its next odd multiple, counted from the start of the current segment.
typedef struct {
  uint32_t prime;
  uint64_t next;
} Factor;

// Stores the odd primes whose squares are at most n, and returns how many there are.
static int find_factors(int64_t n, Factor *factors) {
  static bool composite[MAX_FACTOR + 1];
  int count = 0;
  for (int64_t p = 3; p * p <= n; p += 2) {
    if (composite[p]) continue;
    factors[count++] = (Factor){.prime = p, .next = p * p / 2};
    for (int64_t multiple = p * p; multiple <= MAX_FACTOR; multiple += 2 * p) composite[multiple] = true;
  }
  return count;
}

// The sieve of Eratosthenes on the odd numbers, where place i stands for 2i + 1.
static int64_t count_primes(int64_t n) {
  if (n < 2) return 0;
  static Factor factors[MAX_FACTOR / 10];  // Fewer than a tenth of the numbers up to a million are prime.
  int factor_count = find_factors(n, factors);

  // Nothing crosses out 1, which is not prime. It is counted in place of 2, which is.
  int64_t count = 0;
  for (int64_t left = (n + 1) / 2; left > 0; left -= SEGMENT) {
    static bool composite[SEGMENT];
    uint32_t size = left < SEGMENT ? left : SEGMENT;
    memset(composite, false, size);
    for (Factor *factor = factors; factor < factors + factor_count; factor++) {
      uint64_t place = factor->next;
      for (; place < size; place += factor->prime) composite[place] = true;
      factor->next = place - size;
    }
    for (uint32_t place = 0; place < size; place++) count += !composite[place];
  }
  return count;
}

int main(int argc, char **argv) {
  char *end;
  long long n = argc == 2 ? strtoll(argv[1], &end, 10) : -1;
  if (n < 0 || n > MAX_N || end == argv[1] || *end) {
    fprintf(stderr, "Usage: primes N, where N is a whole number from 0 to %lld.\n", MAX_N);
    return 1;
  }
  printf("%lld\n", (long long)count_primes(n));
}
