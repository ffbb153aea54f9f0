package io.quorate.proxy.files;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads JSON files, and names the file in any complaint. */
public final class JsonFile {
  private JsonFile() {}

  public static <T> T read(Path file, String kind, Function<JsonNode, T> reader) {
    return read(file, kind, Limits.REPLY_BYTES, reader);
  }

  public static <T> T read(Path file, String kind, int limit, Function<JsonNode, T> reader) {
    return naming(file, kind, () -> reader.apply(Json.parse(Disk.read(file, limit))));
  }

  /** As {@link #read}, but a complaint quotes nothing of the file. */
  public static <T> T readSecret(Path file, String kind, Function<JsonNode, T> reader) {
    byte[] content = Disk.read(file, Limits.REPLY_BYTES);
    JsonNode json;
    try {
      json = Json.parse(content);
    } catch (InputException quoting) {
      throw new InputException("Cannot use the %s %s. It is not valid JSON.", kind, file);
    }
    return naming(file, kind, () -> reader.apply(json));
  }

  /** Reads a receipt or a verdict. */
  public static JsonNode readEvidence(Path file, String kind) {
    byte[] content = Disk.read(file, Limits.VERDICT_BYTES);
    return naming(file, kind, () -> EvidenceFile.json(content));
  }

  /** As {@link #readSecret}, and adds what to do to a complaint about the content. */
  public static <T> T readSecret(
      Path file, String kind, String remedy, Function<JsonNode, T> reader) {
    try {
      return readSecret(file, kind, reader);
    } catch (InputException e) {
      String said = String.valueOf(e.getMessage());
      throw said.startsWith("Cannot use") && !said.endsWith("Upgrade Quorate.")
          ? new InputException("%s %s", said, remedy)
          : e;
    }
  }

  private static <T> T naming(Path file, String kind, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (InputException e) {
      throw new InputException("Cannot use the %s %s. %s", kind, file, e.getMessage());
    }
  }
}
