package io.quorate.proxy.profile;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/** A private key in PKCS #8 PEM, as OpenSSL writes it. No complaint quotes anything of the key. */
public final class PemKey {
  private static final String TYPE = "PRIVATE KEY";
  private static final ASN1ObjectIdentifier ED25519 = new ASN1ObjectIdentifier("1.3.101.112");
  private static final int MOST_BYTES = 100_000;

  private PemKey() {}

  public static SigningKey read(Path file) {
    List<PemObject> found = objects(file);
    List<PemObject> keys = found.stream().filter(object -> object.getType().equals(TYPE)).toList();
    if (found.stream().anyMatch(object -> object.getType().equals("ENCRYPTED " + TYPE))) {
      throw new InputException(
          "%s is encrypted. Decrypt it first, with: openssl pkey -in FILE -out plain.pem", file);
    }
    if (keys.size() != 1) {
      throw new InputException(
          "%s must hold one block that begins with -----BEGIN PRIVATE KEY-----, and it has %d."
              + " 'openssl genpkey -algorithm ed25519' makes such a file.",
          file, keys.size());
    }
    try {
      if (PrivateKeyFactory.createKey(keys.get(0).getContent())
          instanceof Ed25519PrivateKeyParameters key) {
        return new SigningKey(Bytes.of(key.getEncoded()));
      }
    } catch (IOException | RuntimeException e) {
      throw damaged(file);
    }
    throw new InputException(
        "The key in %s is not for Ed25519, which is all that Quorate signs with.", file);
  }

  public static String write(SigningKey key) {
    StringWriter text = new StringWriter();
    try (PemWriter pem = new PemWriter(text)) {
      pem.writeObject(
          new PemObject(
              TYPE,
              new PrivateKeyInfo(
                      new AlgorithmIdentifier(ED25519), new DEROctetString(key.seed().toArray()))
                  .getEncoded()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static List<PemObject> objects(Path file) {
    // A key that was pasted from a settings file may be indented.
    String text =
        Bytes.of(Disk.read(file, MOST_BYTES))
            .text()
            .replace("\ufeff", "")
            .lines()
            .map(String::strip)
            .collect(joining("\n"));
    List<PemObject> found = new ArrayList<>();
    try (PemReader pem = new PemReader(new StringReader(text))) {
      for (PemObject object = pem.readPemObject(); object != null; object = pem.readPemObject()) {
        found.add(object);
      }
    } catch (IOException | RuntimeException e) {
      throw damaged(file);
    }
    return found;
  }

  private static InputException damaged(Path file) {
    return new InputException(
        "The key in %s is damaged or cut short. Copy the whole file again.", file);
  }
}
