package io.quorate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Lets the link that the gateway prints open the console, although output may end in a log. The
 * link has a code that works once and soon expires. It buys a session, and never the token itself.
 */
final class ConsoleLogin {
  private static final Duration CODE_LASTS = Duration.ofMinutes(10);

  private @Nullable String code;
  private Deadline expiry = Environment.SYSTEM.deadline(Duration.ZERO);
  private @Nullable String session;

  synchronized String issueCode() {
    code = secret();
    expiry = Environment.SYSTEM.deadline(CODE_LASTS);
    return code;
  }

  /** Returns a session, which lasts until the gateway stops. */
  synchronized Optional<String> redeem(String given) {
    if (expiry.hasPassed() || !matches(code, given)) {
      return Optional.empty();
    }
    code = null;
    session = secret();
    return Optional.of(session);
  }

  synchronized boolean isSession(String given) {
    return matches(session, given);
  }

  /** Compares in constant time. */
  static boolean matches(@Nullable String secret, String given) {
    return secret != null && MessageDigest.isEqual(secret.getBytes(UTF_8), given.getBytes(UTF_8));
  }

  private static String secret() {
    return UUID.randomUUID().toString();
  }
}
