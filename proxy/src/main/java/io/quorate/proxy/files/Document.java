package io.quorate.proxy.files;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file of any length, by the value that stands for it: {@code sha256:HEX:SIZE}. */
public record Document(Hash hash, long size) {
  public static Document read(Path file) {
    java.security.MessageDigest digest = Hash.newDigest();
    try (InputStream in = new java.security.DigestInputStream(Files.newInputStream(file), digest)) {
      long size = in.transferTo(OutputStream.nullOutputStream());
      return new Document(Hash.from(Bytes.of(digest.digest())), size);
    } catch (IOException e) {
      throw Disk.failed("read", file, e);
    }
  }

  public Bytes value() {
    return Bytes.utf8("sha256:" + hash + ":" + size);
  }

  /** Whether a value is this document's digest, or the document itself. */
  public boolean isIn(Bytes held) {
    return held.equals(value()) || Hash.of(held).equals(hash);
  }
}
