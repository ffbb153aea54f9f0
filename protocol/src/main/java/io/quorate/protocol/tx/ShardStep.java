package io.quorate.protocol.tx;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a commit across shards, or of a move. It is unsigned, as all that it says is proved:
 * anyone may send it.
 */
public final class ShardStep implements Transaction {
  public static final int MOST_IDS = 100;
  private static final Format FORMAT = new Format("QST", 1, "step");

  /** Reading the few records that any step needs. */
  private static final long BASE_FUEL = 40_000;

  /** docs/shards.md says what each does. */
  public enum Kind {
    PREPARE(1),
    DECIDE(2),
    ABORT(3),
    FINISH(4),
    FORGET(5),
    RECEIVE(6),
    LEARN(7),
    FOLLOW(8);

    private final int number;

    Kind(int number) {
      this.number = number;
    }

    /** Begins a step of this kind. */
    public ShardWire.Step.Builder step() {
      return ShardWire.Step.newBuilder().setKind(number);
    }
  }

  private final ShardWire.Step wire;
  private final Kind kind;
  private final @Nullable Envelope inner;
  private final List<TxId> ids;
  private final KeyPath directory;

  private ShardStep(ShardWire.Step wire) {
    this.wire = wire;
    kind =
        Stream.of(Kind.values())
            .filter(known -> known.number == wire.getKind())
            .findAny()
            .orElseThrow(() -> new InputException("A step is of an unknown kind."));
    boolean ofMove = kind == Kind.RECEIVE || kind == Kind.LEARN;
    inner =
        kind == Kind.PREPARE || kind == Kind.DECIDE
            ? Envelope.decode(Bytes.of(wire.getEnvelope()))
            : null;
    directory = ofMove ? KeyPath.parse(wire.getDirectory()) : KeyPath.ROOT;
    if (ofMove) {
      directory.checkDirectory();
    }
    int evidence = wire.getEvidenceCount();
    boolean whole =
        inner != null
            ? !inner.holds().isEmpty()
                && (kind == Kind.PREPARE) == (evidence == 0)
                && evidence <= Limits.SHARDS
            : evidence == 1 && (ofMove || kind == Kind.FOLLOW || wire.getIdsCount() > 0);
    if (!whole || wire.getIdsCount() > (kind == Kind.FORGET ? MOST_IDS : 1) || wire.getWork() < 0) {
      throw new InputException("The step lacks a part that its kind needs, or has one too many.");
    }
    ids =
        inner != null
            ? List.of(inner.id())
            : wire.getIdsList().stream().map(id -> TxId.decode(Bytes.of(id))).distinct().toList();
    Limits.check(
        "The step",
        wire.getWork(),
        "fuel",
        Limits.TRANSACTION_FUEL - (inner == null ? 0 : inner.fuel()));
  }

  public static Bytes encode(ShardWire.Step step) {
    Bytes bytes = FORMAT.prefix().append(Bytes.of(step));
    Limits.check("The step", bytes.size(), "bytes", Limits.TRANSACTION_BYTES);
    return bytes;
  }

  static boolean isOne(Bytes bytes) {
    return bytes.startsWith(Bytes.utf8("\0" + FORMAT.letters()));
  }

  static ShardStep decode(Bytes bytes) {
    try {
      ShardWire.Step wire = ShardWire.Step.parseFrom(FORMAT.open(bytes));
      if (!encode(wire).equals(bytes)) {
        throw new InputException("The step is not in canonical form.");
      }
      return new ShardStep(wire);
    } catch (InvalidProtocolBufferException | VerificationException e) {
      throw new InputException("The step is malformed.");
    }
  }

  public Kind kind() {
    return kind;
  }

  /** Returns the envelope that is to be prepared or decided. */
  public Envelope subject() {
    return requireNonNull(inner);
  }

  public List<TxId> ids() {
    return ids;
  }

  public KeyPath directory() {
    return directory;
  }

  public List<ShardWire.Evidence> evidence() {
    return wire.getEvidenceList();
  }

  /** Returns what it may use beside its envelope's fuel and the price of its bytes. */
  public long work() {
    return BASE_FUEL + wire.getWork();
  }

  @Override
  public Rules rules() {
    return inner == null ? Rules.V1 : inner.rules();
  }

  @Override
  public long fuel() {
    return work()
        + (inner == null ? 0 : inner.fuel())
        + (long) Fuel.EVIDENCE_BYTE * wire.getSerializedSize();
  }

  @Override
  public Optional<Envelope> envelope() {
    return Optional.ofNullable(inner).filter(decided -> kind == Kind.DECIDE);
  }

  @Override
  public List<Command> commands() {
    return envelope().map(Envelope::commands).orElse(List.of());
  }

  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT)
        + " "
        + (!directory.isRoot()
            ? directory.word()
            : ids.isEmpty()
                ? "shard " + evidence().get(0).getShard()
                : ids.get(0) + (ids.size() > 1 ? " and " + (ids.size() - 1) + " more" : ""));
  }
}
