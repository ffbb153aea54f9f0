package io.quorate.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class KeyTreePropertiesTest {
  @Provide
  Arbitrary<List<List<Statement>>> blocks() {
    Arbitrary<KeyPath> paths =
        Arbitraries.of("a", "b", "ab")
            .list()
            .ofMinSize(1)
            .ofMaxSize(3)
            .map(names -> KeyPath.parse(String.join("/", names)));
    Arbitrary<String> values =
        Arbitraries.of("", "1", "-20", "text", "7".repeat(40), "long text ".repeat(5));
    Arbitrary<Statement> puts =
        Combinators.combine(paths, values)
            .as(
                (path, value) ->
                    new Statement.Put(path, new Expression.Literal(Bytes.utf8(value))));
    Arbitrary<Statement> deletes =
        Combinators.combine(paths, Arbitraries.of(true, false)).as(Statement.Delete::new);
    return Arbitraries.oneOf(List.of(puts, puts, deletes))
        .list()
        .ofMinSize(1)
        .ofMaxSize(12)
        .list()
        .ofMaxSize(8);
  }

  @Property(seed = "11", tries = 300)
  void valuesAndTalliesFollowAPlainMap(@ForAll("blocks") List<List<Statement>> blocks) {
    TestChain chain = TestChain.open();
    Map<String, String> model = new TreeMap<>();
    for (List<Statement> block : blocks) {
      chain.block(
          chain
              .envelope(
                  TestChain.ADMIN, block.stream().map(TestChain::command).toArray(Command[]::new))
              .encode());
      block.forEach(statement -> apply(statement, model));
      assertThat(chain.values()).isEqualTo(model);
      for (Leaf leaf : chain.state.scan(new Range(KeyPath.ROOT.key(), SystemKeys.CHAIN))) {
        KeyPath path = KeyPath.fromKey(leaf.key());
        Entry entry = Entry.decode(leaf.record());
        assertThat(entry.beneath())
            .as("%s", path)
            .isEqualTo(tally(path.isRoot() ? "" : path + "/", model));
        assertThat(entry.exists() || path.isRoot()).as("%s needs its leaf", path).isTrue();
      }
    }
  }

  private static void apply(Statement statement, Map<String, String> model) {
    if (statement instanceof Statement.Delete delete) {
      model
          .keySet()
          .removeIf(
              key ->
                  key.equals(delete.key().toString())
                      || (delete.recursive() && key.startsWith(delete.key() + "/")));
    } else {
      model.put(((Statement.Put) statement).key().toString(), statement.shown(Bytes.EMPTY).text());
    }
  }

  private static Tally tally(String prefix, Map<String, String> model) {
    List<String> keys = model.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
    List<String> values = keys.stream().map(model::get).toList();
    return new Tally(
        keys.stream()
            .map(key -> key.substring(prefix.length()).replaceFirst("/.*", ""))
            .distinct()
            .count(),
        keys.size(),
        values.stream().filter(value -> value.contains("text")).count(),
        values.stream()
            .filter(value -> value.matches("-?[0-9]+"))
            .map(BigInteger::new)
            .reduce(BigInteger.ZERO, BigInteger::add));
  }
}
