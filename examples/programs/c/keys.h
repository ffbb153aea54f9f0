// Quorate's keys for a C program. In a native build a key is the file of that path under the working directory, so
// you can test without a cluster. A value is any bytes. A NUL follows it, which its length does not count.
#pragma once
#include <stddef.h>

// Returns the key's value, which the caller frees, or NULL if it has none.
char *keys_get(const char *key, size_t *length);

// Stores a value. A transaction may do this, but a job may not.
void keys_put(const char *key, const void *value, size_t length);

// The key and the value last only until the visitor returns.
typedef void KeyVisitor(const char *key, const char *value, size_t length, void *context);

// Visits every key with a value beneath this one, at any depth. The order differs in a native build.
void keys_scan(const char *key, KeyVisitor *visit, void *context);
