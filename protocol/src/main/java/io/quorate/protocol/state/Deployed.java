package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.wire.StateWire;
import org.jspecify.annotations.Nullable;

/**
 * What a function's name stands for.
 *
 * @param code the hash of its module
 */
public record Deployed(String name, Hash code, PublicKey deployer, long height) {
  public static Deployed read(Leaf leaf) {
    var record = Messages.parse(StateWire.Deployed.parser(), leaf.record(), "function record");
    return new Deployed(
        leaf.key().slice(1, leaf.key().size() - 1).text(),
        Hash.from(Bytes.of(record.getCode())),
        PublicKey.of(record.getDeployer()),
        record.getHeight());
  }

  /** A module that no name stands for has no leaf. That reads as one with no names. */
  public static StateWire.Module module(@Nullable Leaf leaf) {
    return Messages.parse(
        StateWire.Module.parser(), leaf == null ? Bytes.EMPTY : leaf.record(), "module record");
  }

  /** Returns a module leaf's attachment, if it is the one that the leaf's key names. */
  public static Bytes checked(Leaf leaf, Bytes attachment) {
    if (!SystemKeys.module(Hash.of(attachment)).equals(leaf.key())) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The module does not have the hash that it is stored under.");
    }
    return attachment;
  }

  /** Returns who holds the grants to a module. The state keeps those as it does a key's. */
  public static PublicKey holder(Hash code) {
    return new PublicKey(code.bytes());
  }

  /** Returns the key on which a grant is needed to deploy or remove a name. */
  public static KeyPath guardedBy(String name) {
    return KeyPath.parse("fn/" + name);
  }

  public Leaf toLeaf() {
    return new Leaf(
        SystemKeys.function(name),
        Bytes.of(
            StateWire.Deployed.newBuilder()
                .setCode(code.toByteString())
                .setDeployer(deployer.toByteString())
                .setHeight(height)
                .build()));
  }
}
