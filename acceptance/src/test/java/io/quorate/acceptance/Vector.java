package io.quorate.acceptance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Rule;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One case of the conformance vectors. Its files are named from the folder of its index.
 *
 * @param rule null unless the receipt is refused
 */
record Vector(
    String name,
    String receipt,
    String genesis,
    String verdict,
    String document,
    int exit,
    Rule rule) {
  static final Path FOLDER = User.CHECKOUT.resolve("spec/vectors");

  static List<Vector> read(Path folder) {
    return JsonFile.read(
        folder.resolve("index.json"),
        "index",
        json ->
            Json.list(
                json,
                "vectors",
                one ->
                    new Vector(
                        Json.text(one, "name"),
                        Json.text(one, "receipt"),
                        Json.text(one, "genesis"),
                        one.path("verdict").textValue(),
                        one.path("document").textValue(),
                        one.path("exit").asInt(),
                        one.has("rule") ? Rule.valueOf(Json.text(one, "rule")) : null)));
  }

  static void write(Path folder, List<Vector> vectors) {
    ObjectNode index = Json.object().put("version", 1);
    for (Vector vector : vectors) {
      index
          .withArrayProperty("vectors")
          .addObject()
          .put("name", vector.name)
          .put("receipt", vector.receipt)
          .put("genesis", vector.genesis)
          .put("verdict", vector.verdict)
          .put("document", vector.document)
          .put("exit", vector.exit)
          .put("rule", vector.rule == null ? null : vector.rule.name())
          .removeNulls();
    }
    Disk.write(folder.resolve("index.json"), index);
  }

  /** Returns the arguments with which either verifier checks it. */
  List<String> arguments(Path folder) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                folder.resolve(receipt).toString(),
                "--genesis",
                folder.resolve(genesis).toString(),
                "--json"));
    Optional.ofNullable(verdict)
        .ifPresent(file -> arguments.addAll(List.of("--verdict", folder.resolve(file).toString())));
    Optional.ofNullable(document)
        .ifPresent(file -> arguments.addAll(List.of("--file", folder.resolve(file).toString())));
    return arguments;
  }

  Output verify(User user, Path folder) {
    return user.run(Stream.concat(Stream.of("verify"), arguments(folder).stream()).toArray());
  }

  @Override
  public String toString() {
    return name;
  }
}
