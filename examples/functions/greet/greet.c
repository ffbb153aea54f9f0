// greet(NAME) yields a greeting.
#include "../quorate.h"

static char text[107] = "Hello, ";

Q_RUN {
  int length = q_arg(0, text + 7, 100);
  if (length < 1 || length > 100) Q_FAIL("Give a name of 1 to 100 bytes.");
  q_result(text, 7 + length);
}
