package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What a block holds: a signed envelope, a step between shards, or on an open chain a line of text.
 */
public sealed interface Transaction permits Envelope, ShardStep, Transaction.PlainText {
  /** Returns the commands, each with the fuel that it declares. */
  List<Command> commands();

  /** Returns the digest of an encoded command. */
  default Hash commandHash(int index) {
    return Hash.of(commands().get(index).encode());
  }

  /** Returns the envelope that the commands are from. */
  default Optional<Envelope> envelope() {
    return Optional.empty();
  }

  /** Returns the first rules under which it is well formed. */
  default Rules rules() {
    return commands().stream().map(Command::rules).max(Comparator.naturalOrder()).orElse(Rules.V1);
  }

  default long fuel() {
    return commands().stream().mapToLong(Command::fuel).sum();
  }

  /** Parses any bytes, or throws {@link InputException}. It does not check a signature. */
  static Transaction decode(Bytes bytes) {
    Limits.check("The transaction", bytes.size(), "bytes", Limits.TRANSACTION_BYTES);
    if (!bytes.isEmpty() && bytes.at(0) == 0) {
      return ShardStep.isOne(bytes) ? ShardStep.decode(bytes) : Envelope.decode(bytes);
    }
    if (!bytes.isUtf8()) {
      throw new InputException("The transaction is neither an envelope nor UTF-8 text.");
    }
    return new PlainText(Hash.of(bytes), Language.statement(bytes.text()));
  }

  /** An unsigned statement. It has fixed fuel and leaves no record. */
  record PlainText(Hash hash, Statement statement) implements Transaction {
    @Override
    public List<Command> commands() {
      return List.of(Command.of(statement).withFuel(Limits.PLAIN_TEXT_FUEL));
    }
  }
}
