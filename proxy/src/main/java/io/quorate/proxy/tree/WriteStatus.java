package io.quorate.proxy.tree;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.NotKeptException;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.RejectedException;
import io.quorate.client.WriteResult;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.UnknownOutcome;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What became of a write, by a signed state. It is the same for a write that was just made and for
 * one that is looked up by its id.
 */
public final class WriteStatus {
  /** The request id that an import gives to each batch. */
  private static final Pattern IMPORT_BATCH = Pattern.compile("import [0-9a-f]{32} [0-9].*");

  private final CommandId id;
  private final ChainClient chain;
  private final ProvedState state;
  private final Fate fate;
  private final @Nullable Command known;

  /**
   * Takes the command if the caller has it. Otherwise it is read from its block when it is needed.
   */
  WriteStatus(
      CommandId id, ChainClient chain, ProvedState state, Fate fate, @Nullable Command known) {
    this.id = id;
    this.chain = chain;
    this.state = state;
    this.fate = fate;
    this.known = known;
  }

  static WriteStatus of(ChainClient chain, ProvedWrite written) {
    return new WriteStatus(
        written.id(),
        chain,
        chain.after(written),
        new Fate.Ran(written.record()),
        written.command());
  }

  public CommandId id() {
    return id;
  }

  public ProvedState state() {
    return state;
  }

  public Fate fate() {
    return fate;
  }

  /** Returns its envelope's record, if it ran. */
  public Optional<TxRecord> record() {
    return fate instanceof Fate.Ran ran ? Optional.of(ran.record()) : Optional.empty();
  }

  /** Returns the outcome of a write that ran. */
  public Outcome outcome() {
    return record().orElseThrow().outcome(id);
  }

  /** Returns the block in which a write that ran took effect. */
  public long height() {
    return record().orElseThrow().effectiveHeight(id);
  }

  /**
   * Returns the API's answer, which is empty if the write never ran and never will. Throws if it
   * failed or is not settled.
   */
  Optional<WriteResult> result() {
    if (fate == Fate.Missing.NEVER) {
      return Optional.empty();
    }
    if (record().isEmpty()) {
      throw new OutcomeUnknownException(id.toString(), null, absence());
    }
    Outcome outcome = outcome();
    Failure failure = outcome.failure();
    if (failure != null) {
      throw new RejectedException(failure, failure.message());
    }
    return Optional.of(
        new WriteResult(
            id.withoutChain().toString(),
            height(),
            !outcome.otherwise(),
            outcome.values(),
            outcome.firstHeight() > 0,
            outcome.functions().stream()
                .collect(
                    toMap(
                        Outcome.Called::name,
                        called -> called.code().toString(),
                        (first, later) -> later))));
  }

  /**
   * Returns how many more admins had to approve when the write ran. Only its block shows whether it
   * was an admin's, so this is 0 if that is from before the profile's trust, or is pruned while no
   * approval of the signer's is pending.
   */
  public long missingApprovals() {
    TxRecord record = record().orElseThrow();
    if (!outcome().value().text().matches("[1-9][0-9]{0,8}")
        || record.height() < chain.light().profile().trust().firstHeight()) {
      return 0;
    }
    try {
      return command().missingApprovals(outcome());
    } catch (NotKeptException e) {
      if (state.proposals().stream()
          .anyMatch(pending -> pending.approvers().contains(record.signer()))) {
        throw e;
      }
      return 0;
    }
  }

  /** Explains why there is no record. */
  public String absence() {
    return switch ((Fate.Missing) fate) {
      case NEVER ->
          id.chainId().isEmpty()
              ? "The write was never applied on the chain "
                  + Printable.word(chain.chainId())
                  + ", and has expired there. This id names no chain, so that says nothing of any"
                  + " other."
              : UnknownOutcome.EXPIRED;
      case NOT_YET ->
          "The write has not been applied by height "
              + state.height()
              + ". It still can be, until the chain signs a header dated after "
              + id.envelope().expiresAt()
              + ", which a halted chain does only once it goes on. Ask again.";
      case TOO_LONG_AGO -> "The chain no longer keeps records of writes that old.";
    };
  }

  public JsonNode receipt() {
    return Receipts.ofWrite(
        state,
        id,
        () -> {
          Command command = command();
          if (IMPORT_BATCH.matcher(command.requestId()).matches() && command.then().size() > 1) {
            throw new InputException(
                "This write is a batch of %,d imported rows, and its receipt would show them all."
                    + " For the receipt of one row, run: quorate history KEY --since %2$d --until"
                    + " %2$d --receipt FILE",
                command.then().size(), height());
          }
          return command;
        });
  }

  private Command command() {
    return known != null ? known : chain.block(record().orElseThrow().height()).command(id);
  }
}
