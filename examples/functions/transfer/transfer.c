// transfer("TO", "AMOUNT") moves units from bank/CALLER to bank/TO, and yields what the caller has left.
// An account is named by its owner's public key, so only the owner can draw on it.
#include "../quorate.h"

enum { PREFIX = 5, OWNER = 64, KEY = PREFIX + OWNER };
static const int64_t MOST = 999999999999999999;

static char from[KEY] = "bank/";
static char to[KEY] = "bank/";

static int64_t balance(const char *account) {
  char text[18];
  int length = q_get(account, KEY, text, sizeof text);
  int64_t units = length < 0 ? 0 : q_parse(text, length);
  if (units < 0) Q_FAIL("A balance is not a whole number of at most 18 digits.");
  return units;
}

static void add(const char *account, int64_t change) {
  int64_t units = balance(account) + change;
  if (units < 0) Q_FAIL("That would overdraw the account.");
  if (units > MOST) Q_FAIL("That is more than an account can hold.");
  char text[20];
  q_put(account, KEY, text, q_print(units, text));
}

static int is_public_key(const char *text, int length) {
  for (int i = 0; i < OWNER; i++) {
    if (!(text[i] >= '0' && text[i] <= '9') && !(text[i] >= 'a' && text[i] <= 'f')) return 0;
  }
  return length == OWNER;
}

Q_RUN {
  int64_t amount = q_number_arg(1);
  if (q_arg_count() != 2 || amount < 1 || !is_public_key(to + PREFIX, q_arg(0, to + PREFIX, OWNER))) {
    Q_FAIL("Give a public key in lower case, and an amount of 1 or more.");
  }
  if (q_caller(from + PREFIX, OWNER) != OWNER) Q_FAIL("The call must be signed.");
  add(from, -amount);
  add(to, amount);
  char text[20];
  q_result(text, q_print(balance(from), text));
}
