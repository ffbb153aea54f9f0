// Quorate's host interface for C, with a few helpers. docs/functions.md describes each call.
#pragma once
#include <stdint.h>

#define HOST(name) __attribute__((import_module("quorate"), import_name(#name)))

// A call that fills a buffer returns the whole length, which may be more than the room, or -1 if there is nothing.
HOST(arg_count) int q_arg_count(void);
HOST(arg) int q_arg(int index, void *buffer, int room);
HOST(result) void q_result(const void *value, int length);
HOST(fail) _Noreturn void q_fail(const char *message, int length);
HOST(get) int q_get(const char *key, int key_length, void *buffer, int room);
HOST(put) void q_put(const char *key, int key_length, const void *value, int length);
HOST(del) int q_del(const char *key, int key_length);
HOST(list) int q_list(const char *key, int key_length, const char *after, int after_length, char *buffer, int room);
// Fills the buffer with whole entries, and returns their size, or 0 at the end. If not even one fits, it returns the
// size of the first. An entry is the lengths of a key and its value, as little-endian uint32_t, and then the two.
HOST(scan) int q_scan(const char *key, int key_length, const char *after, int after_length, void *buffer, int room);
HOST(caller) int q_caller(char *buffer, int room);
HOST(height) int64_t q_height(void);
HOST(time) int64_t q_time(void);

#define Q_RUN __attribute__((export_name("run"))) void run(void)
#define Q_FAIL(literal) q_fail(literal, sizeof literal - 1)

// Returns the number that 1 to 18 digits spell, or -1. The text needs room for 18.
static inline int64_t q_parse(const char *text, int length) {
  if (length < 1 || length > 18) return -1;
  int64_t number = 0;
  for (int i = 0; i < length; i++) {
    if (text[i] < '0' || text[i] > '9') return -1;
    number = 10 * number + (text[i] - '0');
  }
  return number;
}

// Writes a number's digits, at most 20, and returns how many there are.
static inline int q_print(uint64_t number, char *text) {
  int length = 1;
  for (uint64_t rest = number; rest > 9; rest /= 10) length++;
  for (int i = length - 1; i >= 0; i--, number /= 10) text[i] = '0' + number % 10;
  return length;
}

// Returns an argument as a number, or -1.
static inline int64_t q_number_arg(int index) {
  char text[18];
  return q_parse(text, q_arg(index, text, sizeof text));
}
