package io.quorate.protocol.tx;

import static java.util.Objects.requireNonNullElse;

import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A command's id: its envelope's, followed by {@code .INDEX} unless it is the first in it.
 *
 * @param chainId the chain that it was sent to, written after an {@code @}, or empty. The id of a
 *     write that is not settled has it, since no other chain's "never" would mean anything
 */
public record CommandId(TxId envelope, int index, String chainId) {
  private static final Pattern TEXT =
      Pattern.compile("([0-9]{1,12})-([0-9a-fA-F]{64})(?:\\.([0-9]{1,4}))?(?:@(.{1,100}))?");

  public CommandId(TxId envelope, int index) {
    this(envelope, index, "");
  }

  public static CommandId parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new InputException(
          "An id is a number, a dash and 64 hex digits, as a write prints it after 'ID:', not %s."
              + " To settle a request id, repeat its write.",
          Printable.brief(text));
    }
    return new CommandId(
        new TxId(Long.parseLong(parts.group(1)), Hash.parse(parts.group(2))),
        Integer.parseInt(requireNonNullElse(parts.group(3), "0")),
        requireNonNullElse(parts.group(4), ""));
  }

  /** Returns the id as a chain's own records and receipts have it. */
  public CommandId withoutChain() {
    return new CommandId(envelope, index);
  }

  @Override
  public String toString() {
    return envelope + (index == 0 ? "" : "." + index) + (chainId.isEmpty() ? "" : "@" + chainId);
  }
}
