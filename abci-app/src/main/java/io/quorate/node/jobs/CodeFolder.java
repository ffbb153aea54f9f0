package io.quorate.node.jobs;

import io.quorate.machine.wasm.CodeCache;
import io.quorate.machine.wasm.Compiled;
import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Release;
import io.quorate.protocol.VerificationException;
import io.quorate.proxy.files.Disk;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * Compiled code on disk, in a file for each module that begins with the digest of the rest. One
 * that is missing or damaged is made again.
 */
record CodeFolder(Path folder) implements CodeCache {
  private static final String ENDING = ".code";
  private static final int MOST_FILES = 32;
  private static final int MOST_FILE_BYTES = 500_000_000;

  @Override
  public Optional<Compiled> find(Hash key) {
    try {
      ByteReader file =
          new ByteReader(Bytes.of(Disk.read(file(key), MOST_FILE_BYTES)), "compiled code");
      Hash digest = file.hash();
      return Optional.of(file.sized())
          .filter(content -> Hash.of(content).equals(digest))
          .map(CodeFolder::decode);
    } catch (InputException | VerificationException missingOrDamaged) {
      return Optional.empty();
    }
  }

  @Override
  public void keep(Hash key, Compiled compiled) {
    ByteWriter content = new ByteWriter().sized(compiled.rest());
    compiled.classes().forEach((name, code) -> content.sized(Bytes.utf8(name)).sized(code));
    try {
      makeRoom();
      Disk.write(
          file(key),
          new ByteWriter().hash(content.digest()).sized(content.toBytes()).toBytes().toByteString()
              ::writeTo);
    } catch (InputException e) {
      LoggerFactory.getLogger(CodeFolder.class)
          .warn("A job's compiled code was not kept. {}", e.getMessage());
    }
  }

  private static Compiled decode(Bytes content) {
    ByteReader in = new ByteReader(content, "compiled code");
    Bytes rest = in.sized();
    Map<String, Bytes> classes = new TreeMap<>();
    while (in.hasMore()) {
      classes.put(in.sized().text(), in.sized());
    }
    return new Compiled(rest, classes);
  }

  /** Another release may have another compiler. */
  private Path file(Hash key) {
    return folder.resolve(Release.THIS.name() + "-" + key + ENDING);
  }

  private void makeRoom() {
    Disk.names(folder, ENDING).stream()
        .map(name -> folder.resolve(name + ENDING))
        .sorted(Comparator.comparingLong(file -> -file.toFile().lastModified()))
        .skip(MOST_FILES - 1)
        .forEach(Disk::delete);
  }
}
