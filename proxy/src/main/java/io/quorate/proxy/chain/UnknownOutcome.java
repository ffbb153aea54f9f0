package io.quorate.proxy.chain;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What is done and said about a write whose life has ended without a record. */
public final class UnknownOutcome {
  /**
   * A block bears the time of the one before it, so an idle chain needs two heartbeats to sign a
   * header that is dated after an envelope's expiry.
   */
  public static final Duration PROOF_OF_EXPIRY = Duration.ofSeconds(25);

  public static final String EXPIRED =
      "The write was never applied, and never will be: it is proved to have expired first. It is"
          + " safe to repeat, perhaps with a longer --timeout.";

  private UnknownOutcome() {}

  /** Returns the id with its chain, since only that chain can prove that it never ran. */
  public static CommandId id(Envelope envelope, int index) {
    return new CommandId(envelope.id(), index, envelope.chainId());
  }

  public static OutcomeUnknownException failure(
      Envelope envelope, int index, @Nullable Rule rule, String cause) {
    CommandId id = id(envelope, index);
    return new OutcomeUnknownException(
        id.toString(), rule, "The write's outcome is unknown: " + cause + " " + prospect(id));
  }

  /**
   * No time by the clock can be promised, as a chain's own time stands still while it is halted.
   */
  public static String prospect(CommandId id) {
    return "It may have been applied, and a chain that has halted may still apply it whenever it"
        + " goes on. Before you repeat it, ask: quorate result "
        + id;
  }
}
