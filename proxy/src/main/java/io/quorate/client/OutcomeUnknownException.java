package io.quorate.client;

import io.quorate.protocol.Rule;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The write was sent, and nothing proves yet whether it was applied. Ask by its id before sending
 * it again. Exit code 6.
 */
public final class OutcomeUnknownException extends QuorateException {
  private final String id;
  private final @Nullable Rule rule;

  public OutcomeUnknownException(String id, @Nullable Rule rule, String message) {
    super(message);
    this.id = id;
    this.rule = rule;
  }

  /** Returns what {@link Quorate#result} takes. */
  public String id() {
    return id;
  }

  /** Returns the rule that a node broke in its answers about the write, if one did. */
  public Optional<Rule> rule() {
    return Optional.ofNullable(rule);
  }
}
