package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.json.Json;

/** What a finished command printed. */
record Output(String command, int exit, String out, String err) {
  @CanIgnoreReturnValue
  Output exits(int expected) {
    assertThat(exit).as("%s", this).isEqualTo(expected);
    return this;
  }

  @CanIgnoreReturnValue
  Output ok() {
    return exits(0);
  }

  /** Returns what follows a label. */
  String line(String label) {
    return out.lines()
        .filter(line -> line.matches(label + " ?:.*"))
        .map(line -> line.replaceFirst("[^:]*: ?", ""))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + label + " in " + this));
  }

  JsonNode json() {
    return Json.parse(out.getBytes(UTF_8));
  }
}
