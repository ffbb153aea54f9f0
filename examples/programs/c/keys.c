#include "keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *resize(void *memory, size_t size) {
  memory = realloc(memory, size);
  if (!memory) {
    fputs("Out of memory.\n", stderr);
    exit(1);
  }
  return memory;
}

#ifdef __wasm__

#include "../../functions/quorate.h"

char *keys_get(const char *key, size_t *length) {
  char *value = NULL;
  for (int room = 256;;) {
    value = resize(value, room + 1);
    int size = q_get(key, strlen(key), value, room);
    if (size < 0) {
      free(value);
      return NULL;
    }
    if (size <= room) {
      value[ *length = size] = '\0';
      return value;
    }
    room = size;
  }
}

void keys_put(const char *key, const void *value, size_t length) { q_put(key, strlen(key), value, length); }

// Copies bytes into a string, which it resizes.
static char *assign(char *string, const char *bytes, size_t length) {
  string = memcpy(resize(string, length + 1), bytes, length);
  string[length] = '\0';
  return string;
}

void keys_scan(const char *key, KeyVisitor *visit, void *context) {
  int room = 16384, size;
  char *page = resize(NULL, room), *last_key = assign(NULL, "", 0), *value = NULL;
  while ((size = q_scan(key, strlen(key), last_key, strlen(last_key), page, room)) > 0) {
    if (size > room) {
      page = resize(page, room = size);
      continue;
    }
    for (const char *entry = page; entry < page + size;) {
      struct {
        uint32_t key, value;
      } length;
      memcpy(&length, entry, sizeof length);
      entry += sizeof length;
      last_key = assign(last_key, entry, length.key);
      value = assign(value, entry + length.key, length.value);
      entry += length.key + length.value;
      visit(last_key, value, length.value, context);
    }
  }
  free(page);
  free(last_key);
  free(value);
}

#else

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

static _Noreturn void fail_on(const char *path) {
  perror(path);
  exit(1);
}

// As in Quorate, a leading slash changes nothing.
static const char *path_of(const char *key) { return key + strspn(key, "/"); }

char *keys_get(const char *key, size_t *length) {
  const char *path = path_of(key);
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
  char *value = resize(NULL, status.st_size + 1);
  *length = status.st_size;
  FILE *file = fopen(path, "rb");
  if (!file || fread(value, 1, *length, file) != *length) fail_on(path);
  fclose(file);
  value[*length] = '\0';
  return value;
}

void keys_put(const char *key, const void *value, size_t length) {
  char *path = strcpy(resize(NULL, strlen(key) + 1), path_of(key));
  for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(path, 0777) != 0 && errno != EEXIST) fail_on(path);
    *slash = '/';
  }
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(value, 1, length, file) != length || fclose(file) != 0) fail_on(path);
  free(path);
}

void keys_scan(const char *key, KeyVisitor *visit, void *context) {
  const char *path = path_of(key);
  DIR *folder = opendir(*path ? path : ".");
  if (!folder) {
    if (errno != ENOENT && errno != ENOTDIR) fail_on(path);
    return;
  }
  const char *slash = !*path || path[strlen(path) - 1] == '/' ? "" : "/";
  for (struct dirent *entry; (entry = readdir(folder));) {
    if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
    char *child = resize(NULL, strlen(path) + strlen(entry->d_name) + 2);
    sprintf(child, "%s%s%s", path, slash, entry->d_name);
    size_t length;
    char *value = keys_get(child, &length);
    if (value) visit(child, value, length, context);
    else keys_scan(child, visit, context);
    free(value);
    free(child);
  }
  closedir(folder);
}

#endif
