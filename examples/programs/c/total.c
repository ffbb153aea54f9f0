// 'total KEY' adds up the integers in all the keys beneath KEY.
//
//   clang --target=wasm32-wasi -O2 -mbulk-memory -ftls-model=local-exec -Wl,--strip-all -o total.wasm total.c keys.c
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "keys.h"

typedef struct {
  long long count;
  // Wide enough that no partial sum overflows, so the order of the keys cannot matter.
  __int128 sum;
} Total;

static void add(const char *key, const char *value, size_t length, void *context) {
  // A file that stands in for a key often ends with a newline.
  if (length > 0 && value[length - 1] == '\n') length--;
  char *end;
  errno = 0;
  long long number = strtoll(value, &end, 10);
  if (length == 0 || end != value + length || errno) {
    fprintf(stderr, "The value of %s is not an integer of at most 64 bits.\n", key);
    exit(1);
  }
  Total *total = context;
  total->count++;
  total->sum += number;
}

int main(int argc, char **argv) {
  if (argc != 2 || !*argv[1]) {
    fputs("Usage: total KEY\n", stderr);
    return 1;
  }
  Total total = {0};
  keys_scan(argv[1], add, &total);
  if (total.sum < LLONG_MIN || total.sum > LLONG_MAX) {
    fprintf(stderr, "The total beneath %s does not fit 64 bits.\n", argv[1]);
    return 1;
  }
  printf("%lld keys, total %lld\n", total.count, (long long)total.sum);
}
