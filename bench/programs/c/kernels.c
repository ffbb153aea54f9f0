// Four benchmark kernels, called as 'kernels NAME SIZE'. The programs in the other languages do the
// same work and print the same line.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory && count) fail("Out of memory. Choose a smaller size.");
  return memory;
}

// Marsaglia's xorshift32.
static uint32_t next_random(void) {
  static uint32_t state = 2463534242;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

static int64_t sieve(int limit) {
  char *composite = allocate(limit + 1, 1);
  for (int n = 2; n * n <= limit; n++) {
    if (composite[n]) continue;
    for (int multiple = n * n; multiple <= limit; multiple += n) composite[multiple] = 1;
  }
  int count = 0;
  for (int n = 2; n <= limit; n++) count += !composite[n];
  free(composite);
  return count;
}

typedef struct {
  double x, y, z, vx, vy, vz, mass;
} Body;

enum { BODIES = 5 };

static double energy(const Body *bodies) {
  double sum = 0;
  for (int i = 0; i < BODIES; i++) {
    const Body *a = &bodies[i];
    sum += 0.5 * a->mass * (a->vx * a->vx + a->vy * a->vy + a->vz * a->vz);
    for (int j = i + 1; j < BODIES; j++) {
      const Body *b = &bodies[j];
      double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
      sum -= a->mass * b->mass / sqrt(dx * dx + dy * dy + dz * dz);
    }
  }
  return sum;
}

static void advance(Body *bodies, double dt) {
  for (int i = 0; i < BODIES; i++) {
    Body *a = &bodies[i];
    for (int j = i + 1; j < BODIES; j++) {
      Body *b = &bodies[j];
      double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
      double square = dx * dx + dy * dy + dz * dz;
      double pull = dt / (square * sqrt(square));
      a->vx -= dx * b->mass * pull;
      a->vy -= dy * b->mass * pull;
      a->vz -= dz * b->mass * pull;
      b->vx += dx * a->mass * pull;
      b->vy += dy * a->mass * pull;
      b->vz += dz * a->mass * pull;
    }
    a->x += dt * a->vx;
    a->y += dt * a->vy;
    a->z += dt * a->vz;
  }
}

// A star and four planets in nearly circular orbits, in units that make the gravitational constant 1.
static int64_t nbody(int steps) {
  Body bodies[BODIES] = {
      {0, 0, 0, 0, 0, 0, 40},
      {5, 0, 0.1, 0, 2.83, 0, 0.04},
      {0, 10, -0.2, -2, 0, 0, 0.01},
      {-20, 0, 0.3, 0, -1.41, 0, 0.002},
      {0, -30, -0.4, 1.15, 0, 0, 0.002},
  };
  for (int step = 0; step < steps; step++) advance(bodies, 0.01);
  return (int64_t)(energy(bodies) * 1e9);
}

enum { ORDERS = 1000, CUSTOMERS = 100 };

typedef struct {
  int64_t id, quantity, price;
  char customer[16];
} Order;

typedef struct {
  char customer[16];
  int64_t amount;
} Total;

static void generate_orders(char *text) {
  *text++ = '[';
  for (int id = 0; id < ORDERS; id++) {
    int customer = next_random() % CUSTOMERS, quantity = next_random() % 10 + 1, price = next_random() % 10000;
    text += sprintf(text, "%s{\"id\":%d,\"customer\":\"c%d\",\"quantity\":%d,\"price\":%d}", id ? "," : "", id,
                    customer, quantity, price);
  }
  strcpy(text, "]");
}

// The parser reads the JSON that orders need: no escapes, signs or fractions. It advances *at.
static int accept(const char **at, char token) {
  while (**at == ' ' || **at == '\n') ++*at;
  if (**at != token) return 0;
  ++*at;
  return 1;
}

static void expect(const char **at, char token) {
  if (!accept(at, token)) fail("The orders are malformed.");
}

static void parse_string(const char **at, char *string, size_t room) {
  expect(at, '"');
  const char *end = strchr(*at, '"');
  if (!end || (size_t)(end - *at) >= room) fail("The orders are malformed.");
  memcpy(string, *at, end - *at);
  string[end - *at] = 0;
  *at = end + 1;
}

static int64_t parse_number(const char **at) {
  int64_t number = 0;
  while (**at >= '0' && **at <= '9') number = 10 * number + (*(*at)++ - '0');
  return number;
}

static Order parse_order(const char **at) {
  Order order = {0};
  expect(at, '{');
  do {
    char field[16];
    parse_string(at, field, sizeof field);
    expect(at, ':');
    if (!strcmp(field, "id")) order.id = parse_number(at);
    else if (!strcmp(field, "customer")) parse_string(at, order.customer, sizeof order.customer);
    else if (!strcmp(field, "quantity")) order.quantity = parse_number(at);
    else if (!strcmp(field, "price")) order.price = parse_number(at);
    else fail("An order has an unknown field.");
  } while (accept(at, ','));
  expect(at, '}');
  return order;
}

static int parse_orders(const char *text, Order *orders) {
  int count = 0;
  expect(&text, '[');
  do orders[count++] = parse_order(&text);
  while (count < ORDERS && accept(&text, ','));
  expect(&text, ']');
  return count;
}

// Returns the customer's entry in the sorted totals, which it inserts if there is none.
static Total *total_of(const char *customer, Total *totals, int *count) {
  int low = 0, high = *count;
  while (low < high) {
    int middle = (low + high) / 2, order = strcmp(totals[middle].customer, customer);
    if (order == 0) return &totals[middle];
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  memmove(&totals[low + 1], &totals[low], ((*count)++ - low) * sizeof *totals);
  totals[low].amount = 0;
  strcpy(totals[low].customer, customer);
  return &totals[low];
}

static void serialise_totals(const Total *totals, int count, char *text) {
  *text++ = '{';
  for (int i = 0; i < count; i++) {
    text += sprintf(text, "%s\"%s\":%" PRId64, i ? "," : "", totals[i].customer, totals[i].amount);
  }
  strcpy(text, "}");
}

static int64_t json(int rounds) {
  static char text[64 * ORDERS];
  static Order orders[ORDERS];
  static Total totals[CUSTOMERS];
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; round++) {
    generate_orders(text);
    int count = parse_orders(text, orders), customers = 0;
    for (int i = 0; i < count; i++) {
      total_of(orders[i].customer, totals, &customers)->amount += orders[i].quantity * orders[i].price;
    }
    serialise_totals(totals, customers, text);
    for (const char *c = text; *c; c++) checksum = 31 * checksum + *c;
  }
  return checksum;
}

static int compare(const void *left, const void *right) {
  int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
  return (a > b) - (a < b);
}

static int64_t sort(int count) {
  int32_t *numbers = allocate(count, sizeof *numbers);
  for (int i = 0; i < count; i++) numbers[i] = (int32_t)next_random();
  qsort(numbers, count, sizeof *numbers, compare);
  uint32_t checksum = 0;
  for (int i = 0; i < count; i++) checksum = 31 * checksum + numbers[i];
  free(numbers);
  return checksum;
}

int main(int argc, char **argv) {
  const char *usage = "Usage: kernels sieve|nbody|json|sort SIZE, where SIZE is from 0 to 1000000000.";
  if (argc != 3) fail(usage);
  char *end;
  long size = strtol(argv[2], &end, 10);
  if (end == argv[2] || *end || size < 0 || size > 1000000000) fail(usage);

  int64_t result;
  if (!strcmp(argv[1], "sieve")) result = sieve(size);
  else if (!strcmp(argv[1], "nbody")) result = nbody(size);
  else if (!strcmp(argv[1], "json")) result = json(size);
  else if (!strcmp(argv[1], "sort")) result = sort(size);
  else fail(usage);
  printf("%" PRId64 "\n", result);
}
