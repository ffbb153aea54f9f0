package io.quorate.operations.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The files of tendermint-config, which the build packs into the jar. */
public final class Templates {
  private Templates() {}

  public static ObjectNode genesis() {
    return (ObjectNode) Json.parse(read("genesis.json").getBytes(UTF_8));
  }

  public static String read(String name) {
    try (InputStream in =
        requireNonNull(Templates.class.getResourceAsStream("/tendermint-config/" + name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
