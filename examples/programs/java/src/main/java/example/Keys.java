package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.teavm.interop.Address.ofData;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.teavm.interop.Address;
import org.teavm.interop.Import;

/**
 * Quorate's keys. On a JVM a key is the file of that path under the working directory, so you can
 * test without a cluster.
 */
final class Keys {
  private Keys() {}

  /** Returns the key's value, if it has one. */
  static Optional<byte[]> get(String key) {
    return Platform.isWasm() ? Host.get(key.getBytes(UTF_8)) : Folder.get(key);
  }

  /** Stores a value. A transaction may do this, but a job may not. */
  static void put(String key, byte[] value) {
    if (Platform.isWasm()) {
      Host.put(key.getBytes(UTF_8), value);
    } else {
      Folder.put(key, value);
    }
  }

  /** Visits every key with a value beneath this one, at any depth. The order differs on a JVM. */
  static void scan(String key, BiConsumer<String, byte[]> visitor) {
    if (Platform.isWasm()) {
      Host.scan(key.getBytes(UTF_8), visitor);
    } else {
      Folder.scan(key, visitor);
    }
  }

  // The collector moves arrays, so nothing may allocate between taking an address and using it.
  private static final class Host {
    @Import(module = "quorate", name = "get")
    private static native int hostGet(Address key, int keyLength, Address out, int room);

    @Import(module = "quorate", name = "put")
    private static native void hostPut(Address key, int keyLength, Address value, int valueLength);

    @Import(module = "quorate", name = "scan")
    private static native int hostScan(
        Address key, int keyLength, Address after, int afterLength, Address out, int room);

    static Optional<byte[]> get(byte[] key) {
      var value = new byte[256];
      int size;
      while ((size = hostGet(ofData(key), key.length, ofData(value), value.length))
          > value.length) {
        value = new byte[size];
      }
      return size < 0 ? Optional.empty() : Optional.of(Arrays.copyOf(value, size));
    }

    static void put(byte[] key, byte[] value) {
      hostPut(ofData(key), key.length, ofData(value), value.length);
    }

    static void scan(byte[] key, BiConsumer<String, byte[]> visitor) {
      var page = new byte[16384];
      var after = new byte[0];
      while (true) {
        int size =
            hostScan(
                ofData(key), key.length, ofData(after), after.length, ofData(page), page.length);
        if (size == 0) {
          return;
        }
        if (size > page.length) {
          page = new byte[size];
          continue;
        }
        // An entry is the length of a key, the length of its value, and then the two.
        for (int entry = 0; entry < size; ) {
          int keyEnd = entry + 8 + lengthAt(page, entry);
          int valueEnd = keyEnd + lengthAt(page, entry + 4);
          after = Arrays.copyOfRange(page, entry + 8, keyEnd);
          visitor.accept(new String(after, UTF_8), Arrays.copyOfRange(page, keyEnd, valueEnd));
          entry = valueEnd;
        }
      }
    }

    private static int lengthAt(byte[] page, int offset) {
      return ofData(page).add(offset).getInt();
    }
  }

  private static final class Folder {
    private static final Path ROOT = Path.of(".");

    static Optional<byte[]> get(String key) {
      Path file = Path.of(".", key);
      try {
        return Files.isRegularFile(file) ? Optional.of(Files.readAllBytes(file)) : Optional.empty();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    static void put(String key, byte[] value) {
      Path file = Path.of(".", key);
      try {
        Files.createDirectories(file.getParent());
        Files.write(file, value);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    static void scan(String key, BiConsumer<String, byte[]> visitor) {
      Path folder = Path.of(".", key);
      if (!Files.isDirectory(folder)) {
        return;
      }
      try (Stream<Path> paths = Files.walk(folder)) {
        paths
            .map(path -> ROOT.relativize(path).toString().replace(File.separatorChar, '/'))
            .forEach(found -> get(found).ifPresent(value -> visitor.accept(found, value)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
