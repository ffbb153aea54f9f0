package io.quorate.client;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The API that was released must still be there, so that programs neither fail to compile nor to
 * link.
 */
class ApiTest {
  private static final Pattern TYPE = Pattern.compile("io\\.quorate\\.[a-z.]+[A-Z]\\w*");

  /**
   * The list has what reflection gives for the released jar. A line leaves it only with an entry in
   * CHANGELOG.md.
   */
  @Test
  void everyReleasedSignatureStillHolds() throws IOException {
    assertThat(
            signatures(
                released().stream().map(line -> line.substring(0, line.indexOf(' '))).distinct()))
        .containsAll(released());
  }

  @Test
  void theApiShowsNoTypeThatIsNotReleasedWithIt() throws IOException {
    Set<String> promised =
        released().stream().map(line -> line.substring(0, line.indexOf(' '))).collect(toSet());
    Stream<String> api =
        Disk.names(Path.of("src/main/java/io/quorate/client"), ".java").stream()
            .filter(name -> !name.equals("package-info"))
            .map(name -> "io.quorate.client." + name);
    assertThat(
            signatures(Stream.concat(api, Stream.of(Quorate.Builder.class.getName()))).stream()
                .flatMap(line -> TYPE.matcher(line).results().map(MatchResult::group)))
        .filteredOn(type -> !type.startsWith("io.quorate.client."))
        .isNotEmpty()
        .isSubsetOf(promised);
  }

  private static List<String> released() throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/released-api.txt"));
  }

  private static List<String> signatures(Stream<String> types) {
    return types
        .map(ApiTest::load)
        .flatMap(type -> members(type).map(member -> type.getName() + " " + member))
        .toList();
  }

  private static Stream<String> members(Class<?> type) {
    return Stream.of(
            Stream.of(
                (type.isInterface() ? "interface" : "class")
                    + (type.getSuperclass() == null
                        ? ""
                        : " extends " + type.getSuperclass().getName())),
            Stream.of(type.getConstructors()).map(Constructor::toGenericString),
            Stream.of(type.getFields()).map(Field::toGenericString),
            Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                .map(Method::toGenericString))
        .flatMap(lines -> lines)
        .map(
            line ->
                line.replaceAll("\\b(public|abstract|final|synchronized) ", "")
                    .replace(type.getName() + ".", ""));
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new AssertionError(name + " is gone.", e);
    }
  }
}
