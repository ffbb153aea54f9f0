package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The validators, with the names that the state gives them. */
public record Roster(ValidatorSet set, Map<PublicKey, String> names) {

  public Roster {
    names = Map.copyOf(names);
    new TreeSet<>(names.values()).forEach(ValidatorSet::checkName);
    if (Set.copyOf(names.values()).size() < names.size()
        || !Set.copyOf(set.keys()).containsAll(names.keySet())) {
      throw new InputException("Each name must be that of one validator.");
    }
  }

  public static Roster of(Trie state) {
    return of(state.scan(Range.under(SystemKeys.VALIDATORS)));
  }

  public static Roster of(Iterable<Leaf> leaves) {
    List<ValidatorSet.Member> members = new ArrayList<>();
    Map<PublicKey, String> names = new HashMap<>();
    for (Leaf leaf : leaves) {
      PublicKey key = SystemKeys.member(leaf.key());
      StateWire.Power record = SystemRecords.power(leaf);
      if (record.getPower() != 0) {
        members.add(new ValidatorSet.Member(key, record.getPower()));
        if (!record.getName().isEmpty()) {
          names.put(key, record.getName());
        }
      }
    }
    return new Roster(new ValidatorSet(members), names);
  }

  public static Leaf leaf(PublicKey key, String name, long power) {
    return new Leaf(
        SystemKeys.validator(key),
        Bytes.of(StateWire.Power.newBuilder().setPower(power).setName(name).build()));
  }

  /** Returns the key's name, or the key in hex if it has none. */
  public String nameOf(PublicKey key) {
    return names.getOrDefault(key, key.toString());
  }

  List<Leaf> leaves() {
    return set.members().stream()
        .map(member -> leaf(member.key(), names.getOrDefault(member.key(), ""), member.power()))
        .toList();
  }
}
