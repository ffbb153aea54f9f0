package io.quorate.node.jobs;

import io.quorate.protocol.Bytes;
import io.quorate.machine.wasm.CodeCache;
import java.util.Comparator;
import io.quorate.machine.wasm.Compiled;
import io.quorate.proxy.files.Disk;
import io.quorate.protocol.Hash;
import java.io.IOException;
import io.quorate.protocol.InputException;
import java.util.LinkedHashMap;
import org.slf4j.LoggerFactory;
import java.util.Map;
import java.util.Optional;
import java.nio.file.Path;
import io.quorate.protocol.Release;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import java.io.ByteArrayInputStream;
/** Compiled code on disk, in a zip file for each module. One that is missing or damaged is made again. */
record CodeFolder(Path folder) implements CodeCache {
  private static final String ENDING = ".zip";

  /** The last entry, so that a file which is cut short lacks it. */
  private static final String REST = "module";

  private static final int MOST_FILES = 64;
  private static final int MOST_FILE_BYTES = 500_000_000;

  @Override
  public void keep(Hash key, Compiled compiled) {
    try {
      makeRoom();
      Disk.write(file(key), out -> write(compiled, new ZipOutputStream(out)));
    } catch (InputException e) {
      LoggerFactory.getLogger(CodeFolder.class).warn("A job's compiled code was not kept. {}", e.getMessage());
    }
  }

  /** Reading an entry to its end checks its CRC. */
  @Override
  public Optional<Compiled> find(Hash key) {
    try (ZipInputStream in = new ZipInputStream(new ByteArrayInputStream(Disk.read(file(key), MOST_FILE_BYTES)))) {
      Map<String, Bytes> entries = new TreeMap<>();
      for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        entries.put(entry.getName(), Bytes.of(in.readAllBytes()));
      }
      return Optional.ofNullable(entries.remove(REST)).map(rest -> new Compiled(rest, entries));
    } catch (IOException | IllegalArgumentException missingOrDamaged) {
      return Optional.empty();
    }
  }

  private static void write(Compiled compiled, ZipOutputStream out) throws IOException {
    Map<String, Bytes> entries = new LinkedHashMap<>(compiled.classes());
    entries.put(REST, compiled.rest());
    out.setLevel(1);
    for (Map.Entry<String, Bytes> entry : entries.entrySet()) {
      out.putNextEntry(new ZipEntry(entry.getKey()));
      entry.getValue().toByteString().writeTo(out);
    }
    out.finish();
  }

  /** Another release may have another compiler. */
  private Path file(Hash key) {
    return folder.resolve(Release.THIS.name() + "-" + key + ENDING);
  }

  private void makeRoom() {
    Disk.names(folder, ENDING).stream().map(name -> folder.resolve(name + ENDING))
        .sorted(Comparator.comparingLong(file -> -file.toFile().lastModified())).skip(MOST_FILES - 1).forEach(Disk::delete);
  }
}
