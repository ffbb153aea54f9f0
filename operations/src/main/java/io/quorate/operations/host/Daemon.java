package io.quorate.operations.host;

import java.nio.file.Path;

/** A process that outlives the command that started it, with its id and its log in its folder. */
public record Daemon(Path folder, String role) {
  public Path log() {
    return folder.resolve(role + ".log");
  }

  /** Returns the file that is there from its start until it is stopped, even if it has died. */
  public Path pidFile() {
    return folder.resolve(role + ".pid");
  }
}
