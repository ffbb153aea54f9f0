package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.proxy.files.Disk;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/**
 * Headless Chromium. Elements are named by CSS selectors. Its screenshots and downloads stay in a
 * user's home.
 */
final class Browser implements AutoCloseable {
  private static final Dimension WIDE = new Dimension(1280, 1100);
  private static final Dimension NARROW = new Dimension(400, 1500);

  final ChromeDriver driver;
  private final User user;

  Browser(User user) {
    this.user = user;
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(program("chromedriver")))
                .build(),
            new ChromeOptions()
                .setBinary(program("chromium"))
                .setExperimentalOption(
                    "prefs",
                    Map.of(
                        "download.default_directory",
                        user.file("downloads").toString(),
                        "profile.default_content_setting_values.automatic_downloads",
                        1))
                .addArguments(
                    "--headless",
                    "--no-sandbox",
                    "--disable-gpu",
                    "--disable-dev-shm-usage",
                    "--disable-quic",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--no-first-run"));
    driver.manage().window().setSize(WIDE);
  }

  WebElement find(String selector) {
    return User.patiently()
        .ignoreExceptions()
        .until(() -> driver.findElement(By.cssSelector(selector)), Objects::nonNull);
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  void click(String selector) {
    click(By.cssSelector(selector));
  }

  void follow(String link) {
    click(By.linkText(link));
  }

  /** Clicks, and agrees to the question that follows. */
  void confirm(String selector) {
    click(selector);
    User.patiently().ignoreExceptions().untilAsserted(() -> driver.switchTo().alert().accept());
  }

  /** Replaces a field's text. */
  void type(String selector, String text) {
    User.patiently()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              find(selector).clear();
              find(selector).sendKeys(text);
            });
  }

  void choose(String selector, Path... files) {
    find(selector).sendKeys(Stream.of(files).map(Path::toString).collect(joining("\n")));
  }

  /** Goes to another address in the same page. */
  void go(String hash) {
    script("location.hash = arguments[0]", hash);
  }

  @CanIgnoreReturnValue
  Object script(String code, Object... arguments) {
    return driver.executeScript(code, arguments);
  }

  String text(String selector) {
    return driver.findElement(By.cssSelector(selector)).getText().replaceAll("\\s+", " ");
  }

  void awaitText(String selector, String... texts) {
    await(() -> assertThat(text(selector)).contains(texts));
  }

  void await(Runnable assertion) {
    try {
      User.patiently().ignoreExceptions().untilAsserted(assertion::run);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("The page says: " + text("body"), e);
    }
  }

  /** Waits for the download whose name begins so. */
  Path downloaded(String name) {
    return User.patiently()
        .until(
            () ->
                Disk.names(user.file("downloads"), "").stream()
                    .filter(file -> file.startsWith(name) && !file.endsWith(".crdownload"))
                    .findAny(),
            Optional::isPresent)
        .map(user.file("downloads")::resolve)
        .orElseThrow();
  }

  /**
   * Takes a narrow and a wide picture. In neither may anything run off the page, or off its card.
   */
  void shoot(String name) {
    await(() -> assertThat(text("body")).doesNotContain("Verifying…"));
    for (Dimension size : List.of(NARROW, WIDE)) {
      driver.executeCdpCommand(
          "Emulation.setDeviceMetricsOverride",
          Map.of(
              "width", size.width, "height", size.height, "deviceScaleFactor", 1, "mobile", false));
      Disk.write(
          user.file(name + (size.equals(WIDE) ? "" : "-narrow") + ".png"),
          out -> out.write(driver.getScreenshotAs(OutputType.BYTES)));
      assertThat(
              (List<?>)
                  script(
                      "return [document.documentElement,"
                          + " ...document.querySelectorAll('.card')].filter(box => box.scrollWidth"
                          + " > box.clientWidth).map(box => box.innerText.slice(0, 40))"))
          .as("too wide in %s at %s", name, size)
          .isEmpty();
    }
  }

  private void click(By what) {
    await(() -> driver.findElement(what).click());
  }

  private String program(String name) {
    return user.shell("command -v " + name).ok().out().strip();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
