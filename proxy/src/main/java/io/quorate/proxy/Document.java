package io.quorate.proxy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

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
   * itself.
   */
  public Optional<String> keyIn(JsonNode proved) {
    return Stream.of("values", "results")
        .flatMap(field -> proved.path(field).valueStream())
        .filter(
            item ->
                item.has("key")
                    && Json.value(item, "value")
                        .filter(held -> held.equals(value()) || Hash.of(held).equals(hash))
                        .isPresent())
        .map(item -> item.path("key").asText())
        .findFirst();
  }
}
