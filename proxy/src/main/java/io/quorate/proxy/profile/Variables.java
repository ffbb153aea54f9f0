package io.quorate.proxy.profile;

import io.quorate.protocol.InputException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** A process's environment variables. One that is empty counts as unset. */
public record Variables(Map<String, String> all) {
  public Optional<String> get(String name) {
    return Optional.ofNullable(all.get(name)).filter(value -> !value.isEmpty());
  }

  public Optional<Path> path(String name) {
    return get(name)
        .map(
            text -> {
              if (text.contains("\uFFFD")) {
                throw new InputException(
                    "%s has bytes that are not text in this locale. Use a UTF-8 locale"
                        + " (LC_ALL=C.UTF-8).",
                    name);
              }
              return Path.of(text);
            });
  }

  public Path userFolder() {
    // Java gives "?" for a user who is not in the password file, as in many containers.
    return path("HOME")
        .or(() -> Optional.of(Path.of(System.getProperty("user.home"))).filter(Path::isAbsolute))
        .orElseThrow(
            () -> new InputException("This user has no home folder. Set HOME, or QUORATE_HOME."));
  }
}
