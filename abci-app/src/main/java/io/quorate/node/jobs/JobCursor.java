package io.quorate.node.jobs;

import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The number up to which a node is done with a chain's jobs. It is kept on disk, so that a restart
 * runs only the later ones again.
 */
record JobCursor(Path file, String chainId) {
  private static final int VERSION = 1;

  long read() {
    return !Files.exists(file)
        ? 0
        : JsonFile.read(
            file,
            "node's place among the jobs",
            json -> {
              Json.checkVersion(json, VERSION);
              return Json.text(json, "chain").equals(chainId) ? Json.number(json, "done") : 0;
            });
  }

  void write(long done) {
    Disk.write(file, Json.object().put("version", VERSION).put("chain", chainId).put("done", done));
  }
}
