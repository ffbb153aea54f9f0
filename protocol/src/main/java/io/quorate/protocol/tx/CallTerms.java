package io.quorate.protocol.tx;

import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The terms on which a command calls user functions. Both need rules 2.
 *
 * @param code the modules that the caller means by each name. A name that is not listed runs as it
 *     is deployed
 * @param lent the keys at and beneath which the functions may write with the caller's grants
 */
public record CallTerms(List<Outcome.Called> code, List<KeyPath> lent) {
  public static final CallTerms NONE = new CallTerms(List.of(), List.of());

  public CallTerms {
    code = code.stream().distinct().toList();
    lent = lent.stream().distinct().toList();
    code.forEach(meant -> Expression.Call.checkName(meant.name()));
    Limits.check(
        "The command",
        (long) code.size() + lent.size(),
        "hashes of code and lent prefixes",
        Limits.COMMAND_PARTS);
  }

  /** Takes each code as {@code NAME=HASH}, and each prefix as a path. */
  public static CallTerms parse(List<String> code, List<String> lent) {
    return new CallTerms(
        code.stream()
            .map(
                text -> {
                  String[] parts = text.split("=", -1);
                  if (parts.length != 2) {
                    throw new InputException(
                        "Code is stated as NAME=HASH, with the hash that 'quorate fn ls' prints,"
                            + " not as %s.",
                        Printable.brief(text));
                  }
                  return new Outcome.Called(parts[0], Hash.parse(parts[1]));
                })
            .toList(),
        lent.stream().map(CallTerms::prefix).toList());
  }

  /**
   * An empty text is more likely a variable that was not set than a wish to lend the whole tree.
   */
  public static KeyPath prefix(String text) {
    if (text.isEmpty()) {
      throw new InputException("The prefix to lend is empty. The whole tree is /.");
    }
    return KeyPath.parse(text);
  }

  public CallTerms meaning(String name, Hash module) {
    return new CallTerms(
        Stream.concat(code.stream(), Stream.of(new Outcome.Called(name, module))).toList(), lent);
  }

  public CallTerms lending(KeyPath prefix) {
    return new CallTerms(code, Stream.concat(lent.stream(), Stream.of(prefix)).toList());
  }

  public CallTerms withoutCode() {
    return code.isEmpty() ? this : new CallTerms(List.of(), lent);
  }

  public boolean names(String function) {
    return code.stream().anyMatch(meant -> meant.name().equals(function));
  }

  public boolean allows(String function, Hash module) {
    return code.contains(new Outcome.Called(function, module)) || !names(function);
  }

  public boolean lends(KeyPath key) {
    return !lent.isEmpty() && !Collections.disjoint(Set.copyOf(key.lineage()), lent);
  }
}
