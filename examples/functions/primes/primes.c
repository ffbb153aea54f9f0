// primes("N") counts the primes up to N, and primes("FROM", "N") those from FROM to N, with a sieve.
// A count that is too long for one transaction can so be made in parts.
#include "../quorate.h"

enum { WINDOW = 1 << 15, ROOT = 1000000 };

// One byte for each odd number: of a window of the range, and up to the square root of its end.
static uint8_t struck[WINDOW];
static uint8_t small_struck[ROOT / 2 + 1];

static void sieve_small(int64_t last) {
  for (int64_t p = 3; p * p * p * p <= last; p += 2) {
    if (small_struck[p / 2]) continue;
    for (int64_t m = p * p; m * m <= last; m += 2 * p) small_struck[m / 2] = 1;
  }
}

// Counts among the first `size` odd numbers from `first`, which is odd and above 1.
static int count_window(int64_t first, int size) {
  __builtin_memset(struck, 0, size);
  for (int p = 3; (int64_t)p * p < first + 2 * size; p += 2) {
    if (small_struck[p / 2]) continue;
    int64_t factor = ((first + p - 1) / p) | 1;
    for (int i = ((factor < p ? p : factor) * p - first) / 2; i < size; i += p) struck[i] = 1;
  }
  int count = size;
  for (int i = 0; i < size; i++) count -= struck[i];
  return count;
}

Q_RUN {
  int arguments = q_arg_count();
  int64_t first = arguments == 2 ? q_number_arg(0) : 0;
  int64_t last = q_number_arg(arguments - 1);
  if (arguments > 2 || first < 0 || last < 0 || last > (int64_t)ROOT * ROOT) {
    Q_FAIL("Give N, or FROM and N, as whole numbers up to 10^12.");
  }
  sieve_small(last);
  int64_t count = first <= 2 && last >= 2;
  for (int64_t at = first < 3 ? 3 : first | 1; at <= last; at += 2 * WINDOW) {
    int64_t left = (last - at) / 2 + 1;
    count += count_window(at, left < WINDOW ? left : WINDOW);
  }
  char text[20];
  q_result(text, q_print(count, text));
}
