package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The two verifiers must give the same exit code for the vectors after random changes. -Dseed and
 * -Dmutants choose those.
 */
@Tag("tools")
class DifferentialIT {
  private final long seed = Long.getLong("seed", 1);
  private final Random random = new Random(seed);
  private final User user = new User("differential");

  @Test
  void noMutatedReceiptDividesTheTwoVerifiers() {
    Path folder = user.file("mutants");
    List<Vector> sound =
        Vector.read(Vector.FOLDER).stream()
            .filter(
                vector ->
                    vector.exit() == 0
                        && Vector.FOLDER.resolve(vector.receipt()).toFile().length() < 20_000)
            .toList();
    List<Vector> mutants = new ArrayList<>();
    for (int i = 0; i < Integer.getInteger("mutants", 2_000); i++) {
      Vector good = sound.get(random.nextInt(sound.size()));
      ObjectNode file =
          (ObjectNode) JsonFile.readEvidence(Vector.FOLDER.resolve(good.receipt()), "receipt");
      Path genesis = Vector.FOLDER.resolve(good.genesis());
      mutate(file, genesis);
      Disk.write(folder.resolve(i + ".json"), file);
      mutants.add(
          new Vector(
              i + " of " + good.name(),
              i + ".json",
              folder.relativize(genesis).toString(),
              null,
              null,
              -1,
              null));
    }
    Vector.write(folder, mutants);

    List<Integer> script =
        user.shell("node js/test/verify-all.mjs " + folder.resolve("index.json"))
            .ok()
            .out()
            .lines()
            .map(line -> Json.parse(line.getBytes(UTF_8)).path("exit").asInt())
            .toList();
    List<Output> java = mutants.stream().map(mutant -> mutant.verify(user, folder)).toList();

    System.out.println(
        "With seed "
            + seed
            + ", the exit codes were "
            + script.stream().collect(groupingBy(exit -> exit, TreeMap::new, counting())));
    assertThat(script).hasSameSizeAs(mutants).contains(0, 2, 4);
    assertThat(
            IntStream.range(0, mutants.size())
                .filter(i -> script.get(i) != java.get(i).exit())
                .mapToObj(
                    i ->
                        mutants.get(i)
                            + ": JavaScript gives "
                            + script.get(i)
                            + ", and Java "
                            + java.get(i).exit()
                            + " "
                            + Printable.brief(java.get(i).out())))
        .as("with -Dseed=%d", seed)
        .isEmpty();
  }

  private void mutate(ObjectNode file, Path genesis) {
    ObjectNode receipt = file.has("receipt") ? file.withObjectProperty("receipt") : file;
    if (random.nextInt(4) == 0) {
      mutateJson(file);
      return;
    }
    Forgery.seal(receipt, mutateMessage(Json.base64(receipt, "evidence")));
    // Most changes to evidence that stays sound also change what it proves, and would so be refused
    // for that alone.
    try {
      receipt.setAll(
          Receipts.statementOf(
              receipt,
              chain ->
                  new Receipts.Anchor(GenesisFile.trust(genesis, chain), true, Long.MAX_VALUE)));
    } catch (VerificationException | InputException unsound) {
      receipt.put(
          "version",
          random.nextInt(20) == 0
              ? 3 - receipt.path("version").asInt()
              : receipt.path("version").asInt());
    }
  }

  private void mutateJson(JsonNode json) {
    List<String> names = json.propertyStream().map(Map.Entry::getKey).toList();
    JsonNode child =
        json.isEmpty()
            ? json
            : json.isArray() ? json.get(random.nextInt(json.size())) : json.get(pick(names));
    if (child.isContainerNode() && !child.isEmpty() && random.nextInt(4) > 0) {
      mutateJson(child);
    } else if (json instanceof ArrayNode list) {
      JsonNode taken = list.remove(random.nextInt(list.size()));
      IntStream.range(0, random.nextInt(3)).forEach(copy -> list.add(taken));
    } else {
      ObjectNode object = (ObjectNode) json;
      String name =
          random.nextInt(5) == 0
              ? pick(List.of("key", "next", "count", "items", "status", "height", "id", "value"))
              : pick(names);
      JsonNode old = object.path(name);
      switch (random.nextInt(7)) {
        case 0 -> object.remove(name);
        case 1 -> object.putNull(name);
        case 2 -> object.put(name, old.asLong() + 1);
        case 3 -> object.put(name, old.asDouble());
        case 4 -> object.put(name, old.asText() + pick(List.of("", " ", "=", "/")));
        case 5 -> object.put(name, !old.asBoolean());
        default -> object.putArray(name);
      }
    }
  }

  /**
   * Drops, repeats, moves, adds or changes a field at some depth. What is no message has a byte
   * changed.
   */
  private Bytes mutateMessage(Bytes message) {
    List<Bytes> fields = fields(message);
    if (fields.isEmpty() || random.nextInt(12) == 0) {
      return mutateBytes(message);
    }
    int at = random.nextInt(fields.size());
    ByteReader in = new ByteReader(fields.get(at), "field");
    int tag = in.u8();
    if (random.nextInt(4) > 0 && tag < 0x80 && (tag & 7) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
      fields.set(at, new ByteWriter().u8(tag).sized(mutateMessage(in.sized())).toBytes());
    } else {
      switch (random.nextInt(5)) {
        case 0 -> fields.remove(at);
        case 1 -> fields.add(at, fields.get(at));
        case 2 -> Collections.swap(fields, at, random.nextInt(fields.size()));
        case 3 ->
            fields.add(
                at + 1,
                new ByteWriter()
                    .u8(8 * (1 + random.nextInt(12)))
                    .varint(pick(List.of(0L, 1L, 2L, 3L, 1L << 31, 1L << 53)))
                    .toBytes());
        default -> fields.set(at, mutateBytes(fields.get(at)));
      }
    }
    return fields.stream().reduce(Bytes.EMPTY, Bytes::append);
  }

  private Bytes mutateBytes(Bytes bytes) {
    if (bytes.isEmpty() || random.nextInt(5) == 0) {
      return bytes.append(pick(List.of(0, 1, (int) '/', (int) 'a', 0xff)));
    }
    byte[] changed = bytes.toArray();
    changed[random.nextBoolean() ? changed.length - 1 : random.nextInt(changed.length)] ^=
        (byte) (1 << random.nextInt(8));
    return random.nextInt(5) == 0 ? bytes.slice(0, bytes.size() - 1) : Bytes.of(changed);
  }

  /** Returns no fields unless the bytes are a message. */
  private static List<Bytes> fields(Bytes message) {
    List<Bytes> fields = new ArrayList<>();
    CodedInputStream in = message.toByteString().newCodedInput();
    try {
      while (!in.isAtEnd()) {
        int start = in.getTotalBytesRead();
        in.skipField(in.readTag());
        fields.add(message.slice(start, in.getTotalBytesRead()));
      }
    } catch (IOException noMessage) {
      fields.clear();
    }
    return fields;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
