package io.quorate.acceptance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to docs/architecture.md. */
class ArchitectureTest {
  /** A package may use only its own layer and those before it. */
  private static final List<String> LAYERS =
      List.of(
          "protocol",
          "machine",
          "store",
          "evidence",
          "proxy.runtime",
          "proxy.files",
          "proxy.rpc",
          "proxy",
          "proxy.profile",
          "client",
          "proxy.discovery",
          "proxy.judge",
          "proxy.chain",
          "proxy.shards",
          "proxy.dispatch",
          "proxy.routing",
          "proxy.tree",
          "proxy.bulk",
          "proxy.output",
          "judge",
          "monitor",
          "discovery",
          "abci",
          "node",
          "operations",
          "gateway",
          "cli",
          "simulation");

  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.quorate");

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.quorate.(**)").should().beFreeOfCycles().check(CODE);
  }

  @Test
  void eachLayerUsesOnlyThoseBeforeIt() {
    assertThat(
            CODE.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(
                    use ->
                        use.getTargetClass()
                                .getBaseComponentType()
                                .getPackageName()
                                .startsWith("io.quorate")
                            && layerOf(use.getTargetClass().getBaseComponentType())
                                > layerOf(use.getOriginClass()))
                .map(Dependency::getDescription))
        .isEmpty();
  }

  @Test
  void theLibraryBringsNoStoreAndNoServer() {
    noClasses()
        .that()
        .resideInAnyPackage("io.quorate.client", "io.quorate.proxy..", "io.quorate.evidence..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.quorate.store..", "org.rocksdb..", "io.javalin..", "java.sql..")
        .check(CODE);
  }

  @Test
  void whatEveryoneMustAgreeOnDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.quorate.protocol..", "io.quorate.machine..", "io.quorate.evidence..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.net..", "java.nio.channels..")
        .orShould()
        .callMethodWhere(anyOf("java.time.Instant.now", "java.lang.System.currentTimeMillis"))
        .check(CODE);
  }

  /** Otherwise the simulator would not be deterministic, or would hang. */
  @Test
  void simulatedCodeGetsTimeThreadsAndChanceFromItsEnvironment() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.quorate.client",
            "io.quorate.proxy..",
            "io.quorate.monitor",
            "io.quorate.node",
            "io.quorate.node.jobs",
            "io.quorate.judge",
            "io.quorate.operations..")
        .and()
        .haveNameNotMatching(
            ".*\\.(Environment|Scheduler|SystemScheduler|Futures|LocalHost|EngineBinary|Restoration|Checkpoint|MetricsServer|SyncRelay|JudgeServer|Webhook|WorkerPool|JobWorker)(\\$.*)?")
        .should()
        .accessTargetWhere(
            anyOf(
                "java.lang.System.nanoTime",
                "java.lang.System.currentTimeMillis",
                "java.time.Instant.now",
                "java.time.Clock.system",
                "java.time.InstantSource.system",
                "java.lang.Thread.sleep",
                "java.lang.Thread.<init>",
                "java.lang.Object.wait",
                "java.util.concurrent.Executors.",
                "java.util.concurrent.TimeUnit.sleep",
                "java.util.concurrent.CompletableFuture.join",
                "java.util.concurrent.CompletableFuture.get",
                "java.util.concurrent.CompletableFuture.delayedExecutor",
                "java.util.concurrent.CompletableFuture.completeOnTimeout",
                "java.util.concurrent.Semaphore.acquire",
                "java.util.concurrent.ThreadLocalRandom.",
                "java.security.SecureRandom.",
                "java.lang.Math.random",
                "java.util.Random.<init>()",
                "java.util.UUID.randomUUID"))
        .check(CODE);
  }

  private static DescribedPredicate<JavaAccess<?>> anyOf(String... prefixes) {
    return DescribedPredicate.describe(
        String.join(" or ", prefixes),
        access -> Stream.of(prefixes).anyMatch(access.getTarget().getFullName()::startsWith));
  }

  private static int layerOf(JavaClass type) {
    String name = type.getPackageName().substring("io.quorate.".length()) + ".";
    return LAYERS.indexOf(
        LAYERS.stream()
            .filter(
                layer ->
                    name.startsWith(layer + ".")
                        && (!layer.equals("proxy") || name.equals("proxy.")))
            .findAny()
            .orElseThrow(() -> new AssertionError(type + " is in no layer.")));
  }
}
