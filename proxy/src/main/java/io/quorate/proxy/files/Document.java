package io.quorate.proxy.files;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** A file of any length, by the value that stands for it: {@code sha256:HEX:SIZE}. */
public record Document(Hash hash, long size) {
  public static Document read(Path file) {
    java.security.MessageDigest digest = Hash.newDigest();
    try (InputStream in = new java.security.DigestInputStream(Files.newInputStream(file), digest)) {
      long size = in.transferTo(OutputStream.nullOutputStream());
      return new Document(Hash.from(Bytes.of(digest.digest())), size);
    } catch (IOException e) {
      throw Disk.failed("read", file, e);
    }
  }

  public Bytes value() {
    return Bytes.utf8("sha256:" + hash + ":" + size);
  }

  /**
   * Returns a key that a verified receipt shows to hold this document's digest, or the document
   * itself. A later step of a write may undo an earlier one.
   */
  public Optional<String> keyIn(JsonNode proved) {
    Set<KeyPath> holding = new LinkedHashSet<>();
    for (JsonNode item :
        Receipts.parts(proved)
            .flatMap(part -> part.path(part.has("values") ? "values" : "results").valueStream())
            .toList()) {
      if (item.has("deleted")) {
        KeyPath deleted = KeyPath.parse(item.path("deleted").asText());
        holding.removeIf(
            key ->
                item.path("recursive").asBoolean()
                    ? key.lineage().contains(deleted)
                    : key.equals(deleted));
      } else if (item.has("key")) {
        KeyPath key = KeyPath.parse(item.path("key").asText());
        holding.remove(key);
        Json.value(item, "value")
            .filter(held -> held.equals(value()) || Hash.of(held).equals(hash))
            .ifPresent(held -> holding.add(key));
      }
    }
    return holding.stream().map(KeyPath::toString).findFirst();
  }
}
