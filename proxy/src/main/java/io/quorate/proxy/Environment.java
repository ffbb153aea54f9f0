package io.quorate.proxy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.rpc.HttpTransport;
import io.quorate.proxy.rpc.Network;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.runtime.SystemScheduler;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.random.RandomGenerator;

/**
 * All that can differ between two runs on the same input: time, threads, chance and the network. A
 * simulation gives its own.
 */
public record Environment(
    Scheduler scheduler, InstantSource clock, RandomGenerator random, Network network) {
  public static final Environment SYSTEM =
      new Environment(
          SystemScheduler.INSTANCE, InstantSource.system(), new SecureRandom(), HttpTransport::new);

  public Instant now() {
    return clock.instant();
  }

  public Deadline deadline(Duration span) {
    return scheduler.deadline(span);
  }

  public Bytes randomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return Bytes.of(bytes);
  }

  public SigningKey newKey() {
    return new SigningKey(randomBytes(PublicKey.SIZE));
  }

  public Environment withClock(InstantSource other) {
    return new Environment(scheduler, other, random, network);
  }
}
