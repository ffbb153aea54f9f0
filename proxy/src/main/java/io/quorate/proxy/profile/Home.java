package io.quorate.proxy.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A user's folder of profiles and keys. */
public record Home(Path folder) {
  public static final String DEFAULT = "default";

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
  private static final int KEY_VERSION = 1;
  private static final int TOKEN_BYTES = 24;

  /** Returns {@code QUORATE_HOME}, or else {@code ~/.quorate}. */
  public static Home of(Variables variables) {
    return new Home(
        variables
            .path("QUORATE_HOME")
            .orElseGet(() -> variables.userFolder().resolve(".quorate"))
            .toAbsolutePath()
            .normalize());
  }

  /** Closes the folder to other users, unless it is not Quorate's alone. */
  private void makePrivate() {
    Stream.of(
            folder.resolve("profiles"),
            folder.resolve("keys"),
            imports(),
            folder.resolve("cluster"))
        .forEach(Disk::makePrivate);
    if (!folder.toString().equals(System.getenv("HOME"))) {
      Disk.makePrivate(folder);
    }
  }

  public Path profile(String name) {
    return file("profiles", name);
  }

  /**
   * Returns where a profile's trust in a chain is kept once it has moved to that chain's successor.
   */
  public Path retiredProfile(String name, String chainId) {
    String both = name + "-" + chainId.replaceAll("[^A-Za-z0-9._-]", "_");
    return profile(
        both.length() <= 64
            ? both
            : "retired-" + Hash.of(Bytes.utf8(both)).toString().substring(0, 16));
  }

  public List<String> profileNames() {
    return Disk.names(folder.resolve("profiles"), ".json");
  }

  /** Returns the file of a profile that must exist. */
  public Path existingProfile(String name) {
    if (!Files.exists(profile(name))) {
      throw new InputException(
          "There is no profile '%s' in %s. Start a local cluster with 'quorate cluster up', or join"
              + " one with 'quorate trust --genesis FILE --node HOST:PORT'.",
          name, folder);
    }
    makePrivate();
    return profile(name);
  }

  /** Returns the names of the profiles that trust a chain. */
  public List<String> profilesOf(Trust root) {
    return profileNames().stream().filter(name -> Profile.read(profile(name)).isOf(root)).toList();
  }

  /** Returns the name if no profile has it, and otherwise one with a number after it. */
  public String unusedProfile(String name) {
    return firstProfile(name, known -> false);
  }

  /** As {@link #unusedProfile}, but a profile of this same chain will do too. */
  public String profileFor(String name, Trust root) {
    return firstProfile(name, known -> known.isOf(root));
  }

  private String firstProfile(String name, Predicate<Profile> replaceable) {
    return Stream.iterate(1, number -> number + 1)
        .map(number -> number == 1 ? name : name + number)
        .filter(
            free -> !Files.exists(profile(free)) || replaceable.test(Profile.read(profile(free))))
        .findFirst()
        .orElseThrow();
  }

  /** Returns the current profile's name if there is one, and it trusts another chain than this. */
  public Optional<String> currentOfAnotherChain(Trust root) {
    return Optional.of(currentProfile())
        .filter(name -> Files.exists(profile(name)) && !Profile.read(profile(name)).isOf(root));
  }

  /**
   * Makes a profile the current one, and returns true, unless commands would then go to another
   * chain than they do now. That needs the user's own word.
   */
  @CanIgnoreReturnValue
  public boolean offerProfile(String name) {
    Optional<String> other = currentOfAnotherChain(Profile.read(profile(name)).trust());
    if (other.isPresent()) {
      LoggerFactory.getLogger(Home.class)
          .warn(
              "Commands still use the profile '{}', which is of another chain. To switch, run:"
                  + " quorate profiles --use {}",
              other.get(),
              name);
    } else if (!currentProfile().equals(name)) {
      useProfile(name);
      LoggerFactory.getLogger(Home.class).info("Commands now use the profile '{}'.", name);
    }
    return other.isEmpty();
  }

  /** Returns the name of the profile that commands use when none is named. */
  public String currentProfile() {
    Path file = folder.resolve("current-profile");
    return Files.exists(file) ? new String(Disk.read(file, 1_000), UTF_8).strip() : DEFAULT;
  }

  public void useProfile(String name) {
    makePrivate();
    Disk.write(folder.resolve("current-profile"), name + "\n");
  }

  /** Returns the folder in which unfinished imports note how far they are. */
  public Path imports() {
    return folder.resolve("imports");
  }

  /** Returns the gateway's token, which is made the first time. */
  public String gatewayToken() {
    Path file = folder.resolve("gateway-token");
    ensure(
        file,
        () -> {
          Disk.write(file, Environment.SYSTEM.randomBytes(TOKEN_BYTES).hex() + "\n");
        });
    return new String(Disk.read(file, 1_000), UTF_8).strip();
  }

  public List<String> keyNames() {
    return Disk.names(folder.resolve("keys"), ".json");
  }

  public SigningKey key(String name) {
    if (!Files.exists(file("keys", name))) {
      throw new InputException(
          "There is no key '%s' in %s. See 'quorate keys list', or make it with 'quorate keys new"
              + " %s'.",
          name, folder, name);
    }
    return JsonFile.readSecret(
        file("keys", name),
        "key file",
        "Put a copy of it back. Without one, move it aside and keep it, since its seed may still be"
            + " whole. A key from 'quorate keys new' can take its place once an admin grants it the"
            + " same rights.",
        json -> {
          Json.checkVersion(json, KEY_VERSION);
          SigningKey key = new SigningKey(Json.hex(json, "seed"));
          if (!key.publicKey().bytes().equals(Json.hex(json, "publicKey"))) {
            throw new InputException("Its seed does not belong to its public key.");
          }
          return key;
        });
  }

  /** Returns the named key, or else the only one, or else the default, which is made if need be. */
  public SigningKey signingKey(@Nullable String named) {
    if (named != null) {
      return key(named);
    }
    List<String> names = keyNames();
    if (names.isEmpty()) {
      LoggerFactory.getLogger(Home.class)
          .info("Making a signing key, '{}', in {}.", DEFAULT, folder);
    } else if (names.size() > 1 && !names.contains(DEFAULT)) {
      throw new InputException(
          "You have several keys (%s). Choose one with --key NAME.", String.join(", ", names));
    }
    return ensureKey(names.size() == 1 ? names.get(0) : DEFAULT, Environment.SYSTEM);
  }

  /** Returns a key, making it if there is none of that name. An existing one is never replaced. */
  public SigningKey ensureKey(String name, Environment environment) {
    return ensureKey(name, environment::newKey);
  }

  /** Returns the key of that name, which is the given one only if there was none. */
  public SigningKey ensureKey(String name, Supplier<SigningKey> source) {
    Path file = file("keys", name);
    ensure(
        file,
        () -> {
          SigningKey key = source.get();
          Disk.write(
              file,
              Json.object()
                  .put("version", KEY_VERSION)
                  .put("publicKey", key.publicKey().toString())
                  .put("seed", key.seed().hex()));
        });
    return key(name);
  }

  /** Takes no lock for a file that is there, so a read-only home serves. */
  private void ensure(Path file, Runnable make) {
    if (!Files.exists(file)) {
      Disk.locked(
          file.resolveSibling(".lock"),
          () -> {
            if (!Files.exists(file)) {
              make.run();
            }
          });
      makePrivate();
    }
  }

  private Path file(String kind, String name) {
    if (!NAME.matcher(name).matches()) {
      throw new InputException(
          "A name is up to 64 letters, digits, '.', '_' and '-', and begins with a letter or digit,"
              + " not %s.",
          Printable.brief(name));
    }
    return folder.resolve(kind).resolve(name + ".json");
  }
}
