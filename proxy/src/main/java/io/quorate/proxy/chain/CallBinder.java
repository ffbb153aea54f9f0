package io.quorate.proxy.chain;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.machine.AccessList;
import io.quorate.machine.FunctionCalls;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.UploadStatement;
import io.quorate.proxy.profile.KnownCode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which code a caller means by each function's name, before its command is signed.
 *
 * <p>That is the code which the caller states, or else the one that the profile last used. Other
 * code runs only if the chain confines functions and that code can change nothing, and it is not
 * remembered.
 */
public final class CallBinder {
  /**
   * More than the hashes of a called name add to a command, unless that deploys it several times.
   */
  static final int BYTES_PER_CALL = 2 * (Limits.OPERATION_NAME_BYTES + Hash.SIZE + 8);

  private static final Logger LOG = LoggerFactory.getLogger(CallBinder.class);

  /**
   * No module has this hash. It is meant by a name that stands for nothing, and so catches a
   * deployment in the meantime.
   */
  private static final Hash NO_CODE = Hash.of(Bytes.EMPTY);

  private final ChainClient chain;
  private final KnownCode known;
  private final Set<Hash> warnedOf = ConcurrentHashMap.newKeySet();

  CallBinder(ChainClient chain, KnownCode known) {
    this.chain = chain;
    this.known = known;
  }

  /** Whether a command can be signed as it is, under any rules. */
  private static boolean isPlain(Command command) {
    return command.rules() == Rules.V1 && FunctionCalls.in(command).isEmpty();
  }

  /** Refuses a command that needs later rules than these. */
  public static void checkRules(Command command, VerifiedHeader newest) {
    Rules needed = command.asRequested().rules();
    if (!newest.rules().includes(needed)) {
      int shard = Shard.numberOf(newest);
      throw new InputException(
          "%s needs rules %d, and %s is on rules %d. Nothing was sent. An admin can upgrade it:"
              + " quorate rules upgrade",
          command.statements().anyMatch(JobStatement.class::isInstance)
              ? "A job"
              : command.statements().anyMatch(UploadStatement.class::isInstance)
                  ? "A module of more than " + Limits.FUNCTION_BYTES / 1_024 + " KiB"
                  : command.terms().lent().isEmpty()
                      ? "A grant to call a function"
                      : "Lending a prefix",
          needed.version(),
          shard == 0 ? "the chain" : "shard " + shard,
          newest.rules().version());
    }
  }

  /** Makes the profile mean this code by a name from now on. */
  public void accept(String name, Hash code) {
    known.accept(name, code);
  }

  /** A profile means the code that it has deployed itself. */
  void learn(ProvedWrite written) {
    if (written.outcome().firstHeight() == 0
        && written.command().statements().anyMatch(Statement::isForEveryShard)) {
      written
          .command()
          .shown(written.outcome())
          .forEach(
              ran ->
                  ran.getKey()
                      .deployment()
                      .ifPresent(deployed -> known.note(deployed.name(), deployed.code())));
    }
  }

  /**
   * Returns what binds some commands, all by one look at the chain. It throws {@link
   * InputException} for a command that must not be sent.
   *
   * @param others the shards that also have to read the commands
   */
  public UnaryOperator<Command> binder(List<ChainClient> others) {
    return new Binding(others)::bind;
  }

  private final class Binding {
    private final List<ChainClient> others;
    private final Map<String, Optional<Deployed>> functions = new HashMap<>();
    private @Nullable ProvedState state;
    private boolean fresh;
    private @Nullable QuorateException unanswered;

    Binding(List<ChainClient> others) {
      this.others = others;
    }

    Command bind(Command command) {
      if (isPlain(command)) {
        return command;
      }
      // Each of a thousand commands must not wait for the same silent nodes in turn.
      if (unanswered != null) {
        throw unanswered;
      }
      try {
        return bindCalls(command);
      } catch (QuorateException e) {
        unanswered = e;
        throw e;
      }
    }

    private Command bindCalls(Command command) {
      Set<String> names = new TreeSet<>(FunctionCalls.in(command));
      checkTermsApply(command.terms(), names);
      VerifiedHeader oldest =
          Stream.concat(Stream.of(state()), others.stream().map(ChainClient::readSettled))
              .map(ProvedState::header)
              .min(Comparator.comparing(VerifiedHeader::rules))
              .orElseThrow();
      checkRules(command, oldest);
      boolean confined = oldest.rules().confinesFunctions();
      CallTerms terms = command.terms().withoutCode();
      for (String name : names) {
        List<Hash> meant = meant(command, name, confined);
        if (!confined) {
          checkUnchanged(command, name, meant);
        }
        for (Hash code : meant) {
          terms = terms.meaning(name, code);
        }
      }
      return command.withTerms(confined ? terms : terms.withoutCode());
    }

    private List<Hash> meant(Command command, String name, boolean confined) {
      List<Hash> stated =
          command.terms().code().stream()
              .filter(called -> called.name().equals(name))
              .map(Outcome.Called::code)
              .toList();
      Optional<Hash> last = known.of(name, deployed(name));
      // Under rules 1 nothing checks the code again. Under later ones, a difference may only mean
      // that the node is behind.
      if (!confined
          || !(stated.isEmpty() ? last.stream().toList() : stated)
              .stream().allMatch(code -> deployed(name).equals(Optional.of(code)))) {
        refresh();
      }
      Optional<Hash> now = deployed(name);
      if (now.isPresent()
          && !now.equals(last)
          && (stated.isEmpty() ? last.isEmpty() : stated.contains(now.get()))) {
        known.note(name, now.get());
      }
      if (!stated.isEmpty()) {
        return stated;
      }
      boolean follows =
          now.isPresent()
              && last.isPresent()
              && !now.equals(last)
              && confined
              && isHarmless(command, name);
      if (follows && warnedOf.add(now.orElseThrow())) {
        LOG.warn(
            "The name {} now stands for other code than this profile knows, so the result may"
                + " differ. If you trust it, run: quorate fn accept {} {}",
            name,
            name,
            now.orElseThrow());
      }
      return Stream.concat(
              Stream.of((follows ? now : last.or(() -> now)).orElse(NO_CODE)),
              deployments(command, name))
          .toList();
    }

    private void refresh() {
      if (!fresh) {
        state = chain.read();
        fresh = true;
        functions.clear();
      }
    }

    /**
     * On an open chain, code can do nothing in its caller's name that anyone could not do in their
     * own.
     */
    private boolean isHarmless(Command command, String name) {
      return state().chain().getOpen()
          || (!new AccessList(command).hasEffects()
              && command.terms().lent().isEmpty()
              && state().grants(function(name).orElseThrow()).isEmpty());
    }

    /**
     * Rules 1 cannot be told what is meant, so a deployment between this check and the block goes
     * unseen.
     */
    private void checkUnchanged(Command command, String name, List<Hash> meant) {
      deployed(name)
          .filter(now -> !meant.contains(now) && deployments(command, name).findAny().isEmpty())
          .ifPresent(
              now -> {
                throw new InputException(
                    "The name %s stands for the code %s, but %s is meant, so nothing was sent."
                        + " Under rules 1 that code would have all of your rights. If you trust it,"
                        + " run: quorate fn accept %s %s",
                    name, now, meant.get(0), name, now);
              });
    }

    private Optional<Hash> deployed(String name) {
      return function(name).map(Deployed::code);
    }

    private Optional<Deployed> function(String name) {
      return functions.computeIfAbsent(name, state()::function);
    }

    private ProvedState state() {
      if (state == null) {
        state = chain.readSettled();
      }
      return state;
    }
  }

  /** Returns the code that a command itself deploys under a name. */
  private static Stream<Hash> deployments(Command command, String name) {
    return command
        .statements()
        .flatMap(step -> step.deployment().stream())
        .filter(deployed -> deployed.name().equals(name))
        .map(Outcome.Called::code);
  }

  private static void checkTermsApply(CallTerms terms, Set<String> called) {
    if (called.isEmpty() && !terms.lent().isEmpty()) {
      throw new InputException(
          "The command calls no user function, so there is nothing to lend to.");
    }
    terms.code().stream()
        .filter(meant -> !called.contains(meant.name()))
        .findAny()
        .ifPresent(
            meant -> {
              throw new InputException(
                  "The command states the code of %s, but does not call it.", meant.name());
            });
  }
}
