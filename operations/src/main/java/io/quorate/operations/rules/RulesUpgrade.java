package io.quorate.operations.rules;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** An admin's part in taking one chain to the next rules. */
public record RulesUpgrade(ChainClient chain, MessageSigner admin) {
  /** Validators announce within a second or two, and a few blocks follow. */
  private static final Duration SWITCHING = Duration.ofSeconds(30);

  private static final Duration POLL = Duration.ofMillis(200);

  /**
   * Refuses an upgrade that could not begin now, or after which the Judge could not do its work.
   */
  public void checkReady(RulesStatus status, int rules) {
    if (!status.hasQuorumFor(rules)) {
      throw new InputException(
          "Validators with more than 2/3 of the power must run a release that has rules %d, and"
              + " these did not say so: %s. Nothing was sent. Upgrade or start them first. With"
              + " --force, the rules begin by themselves as soon as enough are ready.",
          rules, String.join(", ", status.unready(rules)));
    }
    chain
        .judge()
        .ifPresent(
            address -> {
              try (JudgeClient judge = chain.connect(address)) {
                if (judge.release().filter(release -> release.has(rules)).isEmpty()) {
                  throw new InputException(
                      "The Judge at %s runs a release without rules %d, so it could not judge them."
                          + " Nothing was sent. Upgrade it first, or add --force.",
                      address, rules);
                }
              } catch (UnreachableException | JudgeClient.Refusal e) {
                throw new InputException(
                    "The Judge must have rules %d too, and that could not be checked. Nothing was"
                        + " sent. Start it, or add --force. %s",
                    rules, e.getMessage());
              }
            });
  }

  /** Sends the order or its cancellation, and returns how many more admins must. */
  public long approve(Statement.Admin statement) {
    try (ChainWriter writer = chain.writer(admin)) {
      ProvedWrite written = writer.write(Command.of(statement)).orThrow();
      return written.command().missingApprovals(written.outcome());
    }
  }

  /**
   * Returns the first state that shows these rules, or the newest one if they have not begun in
   * time.
   */
  public ProvedState await(int rules) {
    Deadline deadline =
        chain
            .environment()
            .deadline(Collections.max(List.of(SWITCHING, chain.settings().timeout())));
    ProvedState state;
    do {
      state = chain.readSettled();
    } while (state.chain().getRules() < rules && deadline.pause(POLL));
    return state;
  }
}
