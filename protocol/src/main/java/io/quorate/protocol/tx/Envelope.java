package io.quorate.protocol.tx;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.wire.TxWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Independent commands under one signature: the domain tag, a version, the body, the signature. */
public final class Envelope implements Transaction {
  public static final int NONCE_SIZE = 12;

  /** More than an envelope needs beside its commands, and a command beside its own bytes. */
  public static final int OVERHEAD = 256;

  public static final int COMMAND_OVERHEAD = 4;

  // No vote, proposal or plain text begins with a zero byte.
  private static final Bytes TAG = Bytes.utf8("\0QTX");
  private static final int VERSION = 1;

  private final String chainId;
  private final ByteString nonce;
  private final PublicKey signer;
  private final List<Command> commands;
  private final List<ByteString> encodedCommands;
  private final List<Hold> holds;
  private final Bytes signed;
  private final Bytes signature;
  private final TxId id;
  private final long fuel;
  private volatile @Nullable Boolean valid;

  private Envelope(TxWire.Body body, List<Command> commands, Bytes signed, Bytes signature) {
    this.chainId = body.getChainId();
    this.nonce = body.getNonce();
    this.signer = PublicKey.of(body.getSigner());
    this.commands = List.copyOf(commands);
    this.encodedCommands = body.getCommandsList();
    this.holds = Hold.decode(body.getHoldsList());
    this.signed = signed;
    this.signature = signature;
    this.id = new TxId(body.getExpiry(), Hash.of(signed));
    if (body.getNonce().size() != NONCE_SIZE
        || commands.isEmpty()
        || commands.stream().anyMatch(c -> c.fuel() == Command.AUTOMATIC)) {
      throw new InputException(
          "An envelope needs a nonce of %d bytes, and one or more commands that each declare their"
              + " fuel.",
          NONCE_SIZE);
    }
    if (!holds.isEmpty() && commands.size() > 1) {
      throw new InputException("An envelope that holds keys of other shards has one command.");
    }
    this.fuel = Transaction.super.fuel();
    Limits.check("The envelope", commands.size(), "commands", Limits.ENVELOPE_COMMANDS);
    Limits.check("The envelope", fuel, "fuel", Limits.TRANSACTION_FUEL);
    Limits.check(
        "The transaction",
        (long) signed.size() + signature.size(),
        "bytes",
        Limits.TRANSACTION_BYTES);
  }

  public static Envelope sign(
      String chainId, Bytes nonce, long expiry, List<Command> commands, MessageSigner key) {
    return sign(chainId, nonce, expiry, commands, List.of(), key);
  }

  public static Envelope sign(
      String chainId,
      Bytes nonce,
      long expiry,
      List<Command> commands,
      List<Hold> holds,
      MessageSigner key) {
    TxWire.Body body =
        body(
            chainId, nonce.toByteString(), expiry, key.publicKey().toByteString(), commands, holds);
    Bytes signed = signedBytes(body);
    return new Envelope(body, commands, signed, key.sign(signed));
  }

  static Envelope decode(Bytes bytes) {
    int end = bytes.size() - PublicKey.SIGNATURE_SIZE;
    if (end <= TAG.size() || !bytes.startsWith(TAG)) {
      throw new InputException("The transaction is neither an envelope nor text.");
    }
    if (bytes.at(TAG.size()) != VERSION) {
      throw new InputException(
          "The envelope has version %d, and this release knows only version %d.",
          bytes.at(TAG.size()), VERSION);
    }
    TxWire.Body given;
    List<Command> commands = new ArrayList<>();
    try {
      given = TxWire.Body.parseFrom(bytes.toByteString().substring(TAG.size() + 1, end));
      for (ByteString command : given.getCommandsList()) {
        commands.add(CommandCodec.decode(TxWire.Command.parseFrom(command)));
      }
    } catch (InvalidProtocolBufferException e) {
      throw new InputException("The envelope's body is malformed.");
    }
    // Demanding the one encoding keeps unknown fields, and the parser's leniency, out of consensus.
    TxWire.Body body =
        body(
            given.getChainId(),
            given.getNonce(),
            given.getExpiry(),
            given.getSigner(),
            commands,
            Hold.decode(given.getHoldsList()));
    Bytes signed = bytes.slice(0, end);
    if (!signedBytes(body).equals(signed)) {
      throw new InputException(
          "The envelope's body has unknown fields or is not in canonical form.");
    }
    return new Envelope(body, commands, signed, bytes.slice(end, bytes.size()));
  }

  private static TxWire.Body body(
      String chainId,
      ByteString nonce,
      long expiry,
      ByteString signer,
      List<Command> commands,
      List<Hold> holds) {
    return TxWire.Body.newBuilder()
        .setChainId(chainId)
        .setNonce(nonce)
        .setExpiry(expiry)
        .setSigner(signer)
        .addAllHolds(Hold.encode(holds))
        .addAllCommands(commands.stream().map(command -> command.encode().toByteString()).toList())
        .build();
  }

  private static Bytes signedBytes(TxWire.Body body) {
    return TAG.append(VERSION).append(Bytes.of(body));
  }

  public boolean isSigned() {
    Boolean known = valid;
    if (known == null) {
      known = signer.signed(signed, signature);
      valid = known;
    }
    return known;
  }

  /** Whether this bears another envelope's random nonce, and yet is not that envelope. */
  public boolean isAltered(Envelope original) {
    return nonce.equals(original.nonce) && !encode().equals(original.encode());
  }

  public Bytes encode() {
    return signed.append(signature);
  }

  public TxId id() {
    return id;
  }

  public String chainId() {
    return chainId;
  }

  public PublicKey signer() {
    return signer;
  }

  /** Returns what its command needs of other shards. */
  public List<Hold> holds() {
    return holds;
  }

  /** Returns the shards that it holds keys of, in order. */
  public List<Integer> participants() {
    return holds.stream().map(Hold::shard).distinct().sorted().toList();
  }

  @Override
  public Optional<Envelope> envelope() {
    return Optional.of(this);
  }

  @Override
  public List<Command> commands() {
    return commands;
  }

  @Override
  public long fuel() {
    return fuel;
  }

  @Override
  public Hash commandHash(int index) {
    return Hash.of(Bytes.of(encodedCommands.get(index)));
  }
}
