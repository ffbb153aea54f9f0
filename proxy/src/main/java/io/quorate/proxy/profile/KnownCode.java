package io.quorate.proxy.profile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The code that each function's name stood for when a profile last used it. It lies in one file
 * beside the profile, for all the shards of its tree.
 */
public final class KnownCode {
  private static final Logger LOG = LoggerFactory.getLogger(KnownCode.class);
  private static final int VERSION = 1;

  private final Path profileFile;
  private final Path file;
  private final String tree;
  private final Map<String, Hash> remembered = new ConcurrentHashMap<>();

  /** Takes the profile of a chain, which may be that of one shard among another profile's. */
  public KnownCode(Path profileFile, String chainId) {
    this.profileFile = profileFile;
    this.file = fileOf(profileFile);
    this.tree =
        chainId.substring(0, chainId.length() - Shard.suffix(Shard.numberOf(chainId)).length());
  }

  public static Path fileOf(Path profileFile) {
    Path absolute = profileFile.toAbsolutePath();
    Path named =
        Optional.ofNullable(absolute.getParent())
            .filter(folder -> folder.toString().endsWith(".shards"))
            .orElse(absolute);
    return named.resolveSibling(
        String.valueOf(named.getFileName()).replaceFirst("\\.(json|shards)$", "") + ".functions");
  }

  /**
   * Returns the known code. It looks into the file unless that is the deployed one, as another
   * process may have accepted a change.
   */
  public Optional<Hash> of(String name, Optional<Hash> deployed) {
    if (deployed.isEmpty() || !deployed.get().equals(remembered.get(name))) {
      Optional.ofNullable(read().path("trees").path(tree).path(name).textValue())
          .map(Hash::parse)
          .ifPresent(code -> remembered.put(name, code));
    }
    return Optional.ofNullable(remembered.get(name));
  }

  /**
   * Throws {@link InputException} if the file cannot be written. This process remembers even then.
   */
  public void accept(String name, Hash code) {
    remembered.put(name, code);
    if (Files.exists(profileFile)) {
      Disk.locked(
          file.resolveSibling(".lock"),
          () -> {
            ObjectNode json = read();
            JsonNode before =
                json.withObjectProperty("trees")
                    .withObjectProperty(tree)
                    .replace(name, json.textNode(code.toString()));
            if (before == null || !before.asText().equals(code.toString())) {
              Disk.write(file, json);
            }
          });
    }
  }

  /** As {@link #accept}, but a call goes ahead in a home that cannot be written. */
  public void note(String name, Hash code) {
    try {
      accept(name, code);
    } catch (InputException e) {
      LOG.warn("The profile will not remember the code of {}. {}", name, e.getMessage());
    }
  }

  private ObjectNode read() {
    return !Files.exists(file)
        ? Json.object().put("version", VERSION)
        : JsonFile.read(
            file,
            "list of known code",
            json -> {
              Json.checkVersion(json, VERSION);
              return (ObjectNode) json;
            });
  }
}
