package io.quorate.discovery;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.javalin.http.HttpResponseException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts each caller's requests by the minute. A signed request counts against its proved signer,
 * so nobody can spend another's share.
 */
final class RateLimiter {
  private static final int PER_MINUTE = 6_000;

  private final Cache<Object, AtomicInteger> counts =
      Caffeine.newBuilder().maximumSize(100_000).expireAfterWrite(Duration.ofMinutes(1)).build();

  void count(Object caller) {
    if (counts.get(caller, unused -> new AtomicInteger()).incrementAndGet() > PER_MINUTE) {
      throw new HttpResponseException(
          429, "That is more than " + PER_MINUTE + " requests in a minute, which is the limit.");
    }
  }
}
