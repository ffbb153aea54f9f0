package io.quorate.acceptance;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.profile.GenesisFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.chromium.ChromiumNetworkConditions;

/** The page verify.html, opened from a disk with the network off. */
@Tag("tools")
class VerifyPageIT {
  private static final Map<Integer, String> WORDS =
      Map.of(0, "verified", 2, "cannot be checked", 4, "refused");

  private final User user = new User("verify-page");
  @AutoClose private final Browser browser = new Browser(user);

  @Test
  void itGivesEachVectorItsVerdict() {
    var network = new ChromiumNetworkConditions();
    network.setOffline(true);
    browser.driver.setNetworkConditions(network);
    browser.driver.get(
        User.CHECKOUT.resolve("gateway/src/main/resources/console/verify.html").toUri().toString());
    assertThat(browser.script("return navigator.onLine")).isEqualTo(false);

    Vector.read(Vector.FOLDER).stream()
        .collect(
            groupingBy(
                vector -> Arrays.asList(vector.genesis(), vector.verdict(), vector.document())))
        .values()
        .forEach(this::check);

    check(
        Vector.read(Vector.FOLDER).stream()
            .filter(vector -> vector.name().equals("rules-2-of-the-document"))
            .toList());
    browser.awaitText(
        "#outcome",
        "What it proves",
        "\"t/a\"",
        "What that rests on",
        GenesisFile.fingerprint(Vector.FOLDER.resolve("genesis/rules-2.json"))
            .toString()
            .substring(0, 8));
    browser.shoot("verify");
    browser.choose("#genesis", Vector.FOLDER.resolve("good/rules-2-values.json"));
    browser.awaitText("#outcome", "Nothing was checked", "each file is in its own box");
  }

  /** Takes vectors that differ only in their receipts. */
  private void check(List<Vector> vectors) {
    Vector first = vectors.get(0);
    browser.click("#clear");
    browser.choose("#genesis", Vector.FOLDER.resolve(first.genesis()));
    Optional.ofNullable(first.verdict())
        .ifPresent(file -> browser.choose("#verdict", Vector.FOLDER.resolve(file)));
    Optional.ofNullable(first.document())
        .ifPresent(file -> browser.choose("#document", Vector.FOLDER.resolve(file)));
    browser.choose(
        "#receipt",
        vectors.stream()
            .map(vector -> Vector.FOLDER.resolve(vector.receipt()))
            .toArray(Path[]::new));
    browser.awaitText("#outcome", "The genesis that you chose");

    assertThat(
            browser.script(
                "return [...document.querySelectorAll('#outcome h2:has(.badge)')].map(title =>"
                    + " title.textContent)"))
        .isEqualTo(
            vectors.stream()
                .map(
                    vector ->
                        Path.of(vector.receipt()).getFileName()
                            + (vector.document() != null && vector.exit() == 4
                                ? "not of this document"
                                : WORDS.get(vector.exit())))
                .toList());
  }
}
