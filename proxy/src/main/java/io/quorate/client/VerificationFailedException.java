package io.quorate.client;

import io.quorate.protocol.Rule;

/**
 * No node gave an answer that could be verified, and one broke a rule. Nothing was written. Exit
 * code 4.
 */
public final class VerificationFailedException extends QuorateException {
  private final Rule rule;

  public VerificationFailedException(Rule rule, String message) {
    super(message);
    this.rule = rule;
  }

  public Rule rule() {
    return rule;
  }
}
