package io.quorate.node;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.NodePool;
import java.time.Duration;
import java.util.List;

/** Sends the commands that a node signs itself, through its own engine. */
record OwnCommands(String chainId, SigningKey key, NodePool engine, Environment environment) {
  private static final Duration LIFETIME = Duration.ofSeconds(60);

  /**
   * Returns whether the engine took it. A node that is still fetching old blocks sends nothing, as
   * it may be looking at a matter of long ago.
   */
  @CanIgnoreReturnValue
  boolean send(Command command) {
    Envelope envelope =
        Envelope.sign(
            chainId,
            environment.randomBytes(Envelope.NONCE_SIZE),
            environment.now().plus(LIFETIME).getEpochSecond(),
            List.of(command),
            key);
    return engine.ask(node -> node.isFollowing() && node.broadcast(envelope.encode()));
  }
}
