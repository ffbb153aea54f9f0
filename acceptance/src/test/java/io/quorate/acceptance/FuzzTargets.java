package io.quorate.acceptance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.abci.Application;
import io.quorate.abci.Connection;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.machine.Block;
import io.quorate.machine.Drill;
import io.quorate.machine.Lanes;
import io.quorate.machine.Machine;
import io.quorate.machine.PartitionLearner;
import io.quorate.monitor.BlockSchedule;
import io.quorate.monitor.Claims;
import io.quorate.node.NodeApplication;
import io.quorate.node.ReadIndexService;
import io.quorate.node.Retention;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.tx.TxnLanguage;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.store.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Jazzer's way into each parser. Any exception but a refusal is a finding. */
public final class FuzzTargets {
  static final Path SAMPLES = Path.of("acceptance/src/test/resources/frozen");
  static final Ranges RANGES = Ranges.of(KeyPath.parse("a").descendants());
  static final SigningKey KEY = new SigningKey(Hash.of(Bytes.EMPTY).bytes());

  private static final Genesis GENESIS =
      new Genesis(
          "chain",
          new Roster(
              new ValidatorSet(List.of(new ValidatorSet.Member(KEY.publicKey(), 10))), Map.of()),
          true,
          List.of(KEY.publicKey()),
          1,
          List.of());
  private static List<Consumer<Bytes>> targets;

  private FuzzTargets() {}

  /** Takes a scratch folder and the targets' names. An input's first byte chooses among those. */
  public static void fuzzerInitialize(String[] arguments) {
    targets =
        Stream.of(arguments).skip(1).map(name -> target(name, Path.of(arguments[0]))).toList();
  }

  private static Consumer<Bytes> target(String name, Path scratch) {
    Trie state = GENESIS.state();
    return switch (name) {
      case "transaction" ->
          input -> {
            run(state, input);
            if (Transaction.decode(input) instanceof Envelope envelope) {
              if (!envelope.encode().equals(input)) {
                throw new AssertionError("An envelope has two encodings.");
              }
              run(state, signed(envelope.commands()));
            }
          };
      case "expression" ->
          input -> {
            refusing(() -> TxnLanguage.condition(input.text()));
            refusing(() -> TxnLanguage.step(input.text()));
            run(state, input);
          };
      case "proof" ->
          input -> {
            var proof = Messages.parse(QueryWire.Proof.parser(), input, "proof");
            ProvedPage page = ProvedPage.verify(ShownTrie.read(proof).hash(), RANGES, proof);
            page.leaves()
                .forEach(
                    leaf -> refusing(() -> Attachments.checked(leaf, () -> page.attachment(leaf))));
          };
      case "receipt" -> {
        Trust trust = GenesisFile.trust(SAMPLES.resolve("cluster/genesis.json"));
        yield input -> {
          refusing(() -> Receipts.verify(Json.parse(input.toArray()), trust, Long.MAX_VALUE));
          refusing(
              () ->
                  Receipts.verify(
                      new EvidenceFile(Json.object(), input).toJson(Receipts.FORM),
                      trust,
                      Long.MAX_VALUE));
        };
      }
      case "evidence" -> {
        Trust trust = GenesisFile.trust(SAMPLES.resolve("disputes/recovery/old-genesis.json"));
        yield input ->
            refusing(
                () -> Verdict.reach(trust, EvidenceCodec.decode(input), anyone -> true).summary());
      }
      case "module" ->
          input ->
              run(
                  state,
                  signed(
                      List.of(
                          Command.of(
                                  new Statement.Deploy("f", input),
                                  Language.statement("f(\"100\")"))
                              .withFuel(3_000_000))));
      case "frames" -> frames(scratch, state);
      default -> throw new IllegalArgumentException(name);
    };
  }

  public static void fuzzerTestOneInput(byte[] input) {
    refusing(
        () -> {
          if (input.length > 0) {
            targets
                .get(Math.floorMod(input[0], targets.size()))
                .accept(Bytes.of(input).slice(1, input.length));
          }
          return true;
        });
  }

  /** A block takes any bytes, so here even a refusal is a finding. */
  private static void run(Trie state, Bytes transaction) {
    try {
      var unused =
          Machine.execute(state, new Block(1, Instant.EPOCH, List.of(transaction))).outputs();
    } catch (RuntimeException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * The calls whose content comes from strangers reach a real node. The others are the engine's
   * own, and get empty replies.
   */
  private static Consumer<Bytes> frames(Path folder, Trie state) {
    Store store = Store.open(folder);
    store.commit(0, state, Bytes.EMPTY);
    var node =
        new NodeApplication(
            Release.THIS,
            new Claims(store, KEY),
            new BlockSchedule(Duration.ZERO, Environment.SYSTEM.scheduler()),
            Drill.NONE,
            new Lanes(new PartitionLearner(2, 1, Runnable::run), true),
            folder,
            Trust.startingAt("chain", 1, GENESIS.validators().set().hash()),
            new Retention(
                Retention.ALL, new GenesisFile.EvidenceAge(0, Duration.ZERO), Clock.systemUTC()),
            new ReadIndexService(
                new Claims(store, KEY), Release.THIS, "chain", 0, Environment.SYSTEM),
            Environment.SYSTEM);
    Set<String> passed =
        Set.of("query", "checkTx", "prepareProposal", "processProposal", "loadChunk", "applyChunk");
    var application =
        (Application)
            java.lang.reflect.Proxy.newProxyInstance(
                Application.class.getClassLoader(),
                new Class<?>[] {Application.class},
                (chain, call, given) ->
                    passed.contains(call.getName())
                        ? answer(node, call, given)
                        : call.getReturnType() == boolean.class
                            ? false
                            : call.getReturnType().getMethod("getDefaultInstance").invoke(null));
    return input -> {
      try {
        new Connection(
                input.toByteString().newInput(), OutputStream.nullOutputStream(), application)
            .serve();
      } catch (IOException refused) {
        throw new InputException("%s", refused);
      }
    };
  }

  private static Object answer(Application node, java.lang.reflect.Method call, Object[] given) {
    try {
      return call.invoke(node, given);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This would stop the node.", e);
    }
  }

  @CanIgnoreReturnValue
  private static Optional<Object> refusing(Supplier<Object> parser) {
    try {
      return Optional.of(parser.get());
    } catch (InputException | VerificationException refused) {
      return Optional.empty();
    }
  }

  private static Bytes signed(List<Command> commands) {
    return Envelope.sign("chain", new ByteWriter().u32(0).u64(0).toBytes(), 100, commands, KEY)
        .encode();
  }
}
