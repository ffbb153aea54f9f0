package io.quorate.protocol.state;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Release;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The admins' order to go on to the next version of the rules.
 *
 * <p>Until the switch, every node must compute the same state, even one whose release knows nothing
 * of upgrades. So the order and the validators' answers are written in terms that rules 1 have. The
 * order is a grant to a holder that no key and no module can be. A validator announces that it is
 * ready by a command with a certain request id, which the state remembers for a day.
 *
 * @param rules the version to go on to
 * @param height the first at which those may begin
 */
public record Upgrade(int rules, long height) {
  private static final PublicKey HOLDER =
      new PublicKey(Hash.of(Bytes.utf8("quorate rules upgrade")).bytes());

  /** The height has a fixed width, so that the earliest order comes first. */
  private static final Pattern PREFIX = Pattern.compile("([1-9][0-9]{0,8})/([0-9]{18})");

  private static final long HIGHEST_HEIGHT = 999_999_999_999_999_999L;
  private static final long ANNOUNCEMENT_FUEL = 200_000;

  public Upgrade {
    if (height < 0 || height > HIGHEST_HEIGHT) {
      throw new InputException("An upgrade cannot begin at height %d.", height);
    }
  }

  /** Returns the order that a statement gives, if it is one. */
  public static Optional<Upgrade> of(Statement statement) {
    return statement instanceof Statement.Grant grant && grant.holder().equals(HOLDER)
        ? Optional.of(PREFIX.matcher(grant.prefix().toString()))
            .filter(Matcher::matches)
            .map(
                parts ->
                    new Upgrade(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2))))
        : Optional.empty();
  }

  /** Returns the orders in a state to go on from its own rules, the earliest first. */
  public static List<Upgrade> allIn(Trie state) {
    int next = SystemRecords.chainOf(state).getRules() + 1;
    List<Upgrade> orders = new ArrayList<>();
    state
        .scan(SystemKeys.grants(HOLDER))
        .forEach(
            leaf ->
                of(SystemKeys.grantIn(leaf))
                    .filter(order -> order.rules == next)
                    .ifPresent(orders::add));
    return orders;
  }

  public static Optional<Upgrade> scheduledIn(Trie state) {
    return allIn(state).stream().findFirst();
  }

  /**
   * Returns the upgrade that a block begins, given the state before it: its height has come, and a
   * quorum is ready.
   */
  public static Optional<Upgrade> dueAt(long height, Trie before) {
    return scheduledIn(before)
        .filter(
            order -> {
              ValidatorSet validators = Roster.of(before).set();
              return order.height <= height
                  && validators.isQuorum(validators.powerOf(order.ready(before)));
            });
  }

  /**
   * Returns the version of the rules for a block, given the state before it. This release may not
   * have them.
   */
  public static int rulesAt(long height, Trie before) {
    return dueAt(height, before)
        .map(Upgrade::rules)
        .orElseGet(() -> SystemRecords.chainOf(before).getRules());
  }

  public Statement.Grant order() {
    return new Statement.Grant(
        HOLDER, KeyPath.parse(String.format(Locale.ROOT, "%d/%018d", rules, height)));
  }

  public Statement.Revoke cancellation() {
    return new Statement.Revoke(HOLDER, order().prefix());
  }

  /**
   * Returns the command that a validator signs to say that its release has these rules. It yields
   * the release's name.
   */
  public Command announcement(Release release) {
    return Command.of(new Statement.Run(new Expression.Literal(Bytes.utf8(release.name()))))
        .withRequestId(requestId())
        .withFuel(ANNOUNCEMENT_FUEL);
  }

  /** Whether the key is a validator's, and has not announced these rules within the last day. */
  public boolean awaits(PublicKey key, Trie state) {
    return SystemRecords.power(state.find(SystemKeys.validator(key))).getPower() > 0
        && announcementOf(key, state) == null;
  }

  /** Whether an envelope is an announcement that is still awaited. */
  public boolean isAnsweredBy(Envelope envelope, Trie state) {
    return envelope.commands().size() == 1
        && envelope.commands().get(0).requestId().equals(requestId())
        && envelope.fuel() == ANNOUNCEMENT_FUEL
        && awaits(envelope.signer(), state);
  }

  /** Returns the validators who have announced these rules. */
  public List<PublicKey> ready(Trie state) {
    return Roster.of(state).set().keys().stream()
        .filter(key -> announcementOf(key, state) != null)
        .toList();
  }

  /** Returns the releases that those have named. */
  public List<String> releases(Trie state) {
    return ready(state).stream()
        .map(key -> requireNonNull(announcementOf(key, state)))
        .map(
            leaf ->
                SystemRecords.firstOutcome(SystemRecords.request(leaf), state.attachment(leaf))
                    .value()
                    .text())
        .distinct()
        .toList();
  }

  /**
   * Returns a statement as an admin would type it. That differs from its own text for an order and
   * its cancellation.
   */
  public static String describe(Statement statement) {
    return statement instanceof Statement.Revoke revoke && revoke.holder().equals(HOLDER)
        ? "rules upgrade --cancel"
        : of(statement)
            .map(
                order ->
                    "rules upgrade"
                        + (order.height == 0 ? "" : " --height " + order.height)
                        + " (to rules "
                        + order.rules
                        + ")")
            .orElseGet(statement::toString);
  }

  private @Nullable Leaf announcementOf(PublicKey validator, Trie state) {
    return state.find(SystemKeys.request(validator, requestId()));
  }

  private String requestId() {
    return "rules " + rules;
  }
}
