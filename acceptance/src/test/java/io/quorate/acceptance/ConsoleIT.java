package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The console in headless Chromium. Screenshots stay in the cluster's home. */
@Tag("tools")
class ConsoleIT {
  private static final String MARKUP = "<img src><script>alert(1)";

  @AutoClose private final TestCluster cluster = new TestCluster("console");
  @AutoClose private TestGateway gateway;

  @AutoClose("quit")
  private ChromeDriver browser;

  @Test
  void onAClosedChainThePrintedLinkOpensTheConsoleOnceAndThenTheTokenDoes() throws IOException {
    cluster.up("--nodes", 1).write("private/plan=1");
    gateway = new TestGateway(cluster, "--private");
    open();
    browser.get(gateway.console);
    awaitText("#children", "private");

    browser.switchTo().newWindow(WindowType.TAB).get(gateway.console);
    User.patiently().until(() -> find(By.name("token")).isDisplayed());
    find(By.name("token")).sendKeys(gateway.token + "\n");
    awaitText("#children", "private");
  }

  @Test
  void aUserBrowsesEditsAndChecks() throws IOException {
    cluster
        .up("--open", "--drills", "--directory")
        .write(
            "accounts/north=1200",
            "accounts/south=850",
            "accounts/west=430",
            "accounts/escrow/deal-7=90",
            "notes/" + MARKUP + "=" + MARKUP);
    long earlier = cluster.write("accounts=hiersum(accounts)").height();
    gateway = new TestGateway(cluster, "");
    open();

    browser.get(gateway.console.replaceFirst("#.*", ""));
    click(By.linkText("notes"));
    awaitText("#children", MARKUP + " " + MARKUP);
    assertThat(browser.findElements(By.cssSelector("main img"))).isEmpty();
    click(By.linkText("root"));
    click(By.linkText("accounts"));
    awaitText("#children", "north 1200");
    find(By.id("value")).clear();
    find(By.id("value")).sendKeys("Settled on Fridays");
    click(By.id("save"));
    User.patiently().until(() -> find(By.name("token")).isDisplayed());
    find(By.name("token")).sendKeys(gateway.token + "\n");
    awaitText("#notice", "Verified");
    awaitText("#history", "Settled on Fridays");
    awaitText("#proof", "voting power signed");
    long shown = Long.parseLong(find(By.id("height")).getDomProperty("value"));
    User.patiently()
        .until(
            () ->
                Long.parseLong(find(By.id("pulse")).getText().replaceFirst("(?s).*height ", ""))
                    >= shown);
    browser.executeScript("document.querySelector('#notice').hidden = true");
    shoot("tree");

    find(By.id("new-name")).sendKeys("east");
    find(By.id("new-value")).sendKeys("sum(a,b)\n");
    awaitText("#children", "east sum(a,b)");
    click(By.linkText("east"));
    awaitText(".crumbs", "east");
    click(By.id("delete"));
    browser.switchTo().alert().accept();
    awaitText("#history", "deleted");
    awaitText("#proof", "has no leaf");
    click(By.linkText("accounts"));
    awaitText("#children", "north");
    browser.executeScript(
        "const field = document.querySelector('#height'); field.value = arguments[0];"
            + " field.dispatchEvent(new Event('change'))",
        earlier);
    User.patiently()
        .ignoreExceptions()
        .until(() -> "2570".equals(find(By.id("value")).getDomProperty("value")));
    assertThat(browser.findElements(By.id("save"))).isEmpty();

    click(By.linkText("Directory"));
    find(By.id("terms")).sendKeys("endpoint=" + cluster.rpc(2) + " diskSpace>1M\n");
    awaitText("main", "1 node. The search was complete.");
    awaitText("#found", cluster.rpc(2).toString());
    shoot("directory");

    click(By.linkText("Receipts"));
    Path receipt = cluster.user.file("north.json");
    Disk.write(receipt, gateway.get("/v1/get?key=accounts/north&receipt=true").path("receipt"));
    find(By.id("receipt")).sendKeys(receipt.toString());
    awaitText("#outcome", "\"accounts/north\" had the value \"1200\"");
    shoot("receipts");
    browser.executeScript(
        "const files = new DataTransfer(); files.items.add(new File([arguments[0]],"
            + " 'forged.json'));document.querySelector('.drop').dispatchEvent(new DragEvent('drop',"
            + " {dataTransfer: files}))",
        Files.readString(receipt).replace("\"1200\"", "\"9200\""));
    awaitText("#outcome", "not verified");

    click(By.linkText("Chain"));
    awaitText("#blocks", "hiersum(accounts)");
    Instant drill = Instant.now();
    cluster.write("wrong=4");
    awaitText("#blocks", "wrong=\"4\"");
    cluster.awaitCase(drill, "faulty-minority", "open");
    cluster.kill(List.of(cluster.node(4)));
    awaitText("#nodes", "failing");
    shoot("chain");
    click(By.linkText("Cases"));
    awaitText("#differences", "wrong/forged no value by a drill");
    shoot("cases");

    assertThat(
            (List<?>)
                browser.executeScript(
                    "return performance.getEntriesByType('resource').map(entry => new"
                        + " URL(entry.name).host)"))
        .isNotEmpty()
        .allMatch(("127.0.0.1:" + gateway.port)::equals);
    browser.get(gateway.console);
    browser.manage().window().setSize(new org.openqa.selenium.Dimension(420, 900));
    awaitText("#children", "accounts");
    assertThat(browser.getCurrentUrl()).doesNotContain(gateway.token);
    shoot("narrow");

    // To the browser, localhost is another site than 127.0.0.1.
    browser.get("http://localhost:" + cluster.rpc(1).port() + "/health");
    browser.executeScript(
        "location = arguments[0]", "http://127.0.0.1:" + gateway.port + "/v1/get?key=accounts");
    awaitText("body", "another site's page");
  }

  private void open() {
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new java.io.File(program("chromedriver")))
                .build(),
            new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                    "--headless",
                    "--no-sandbox",
                    "--disable-gpu",
                    "--disable-dev-shm-usage",
                    "--disable-quic",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--no-first-run",
                    "--window-size=1280,960"));
  }

  private String program(String name) {
    return cluster.user.shell("command -v " + name).ok().out().strip();
  }

  private WebElement find(By what) {
    return User.patiently()
        .ignoreExceptions()
        .until(() -> browser.findElement(what), Objects::nonNull);
  }

  private void click(By what) {
    User.patiently().ignoreExceptions().untilAsserted(() -> browser.findElement(what).click());
  }

  private void awaitText(String selector, String text) {
    User.patiently()
        .atMost(Duration.ofSeconds(45))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(
                        browser
                            .findElement(By.cssSelector(selector))
                            .getText()
                            .replaceAll("\\s+", " "))
                    .contains(text));
  }

  private void shoot(String name) throws IOException {
    Files.write(cluster.user.file(name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }
}
