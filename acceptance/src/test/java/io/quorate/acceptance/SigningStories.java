package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.client.Change;
import io.quorate.client.Quorate;
import io.quorate.client.Signer;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keys that come from elsewhere, or stay there. */
class SigningStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("signing");
  private static final User USER = CLUSTER.user;

  @BeforeAll
  static void start() {
    CLUSTER.up("--nodes", 1);
  }

  @Test
  void aSignerKeepsItsKeyAndItsFaultsSendNothing() throws GeneralSecurityException {
    Signer module = Signer.of(KeyPairGenerator.getInstance("Ed25519").generateKeyPair());
    USER.run("grant", module.publicKey().hex(), "vault").ok();
    AtomicReference<UnaryOperator<Bytes>> fault = new AtomicReference<>(message -> message);
    Signer signer =
        new Signer() {
          @Override
          public Bytes publicKey() {
            return module.publicKey();
          }

          @Override
          public Bytes sign(Bytes message) throws GeneralSecurityException {
            return module.sign(fault.get().apply(message));
          }
        };
    try (Quorate client = CLUSTER.client().signer(signer).connect()) {
      client.put("vault/a", "1");
      fault.set(message -> Hash.of(message).bytes());
      assertThatExceptionOfType(InputException.class)
          .isThrownBy(() -> client.put("vault/a", "2"))
          .withMessageContaining("not a hash of it");
      fault.set(
          message -> {
            throw new IllegalStateException("the token is locked");
          });
      assertThatExceptionOfType(UnreachableException.class)
          .isThrownBy(() -> client.put("vault/a", "3"))
          .withMessageContainingAll("nothing was sent", "the token is locked");

      assertThat(client.read().history("vault/a", 10).changes())
          .singleElement()
          .extracting(Change::signer)
          .isEqualTo(Optional.of(module.publicKey().hex()));
    }
  }

  @Test
  void aKeyComesBackFromItsPemFileAndNoFileOrKeyIsReplaced() throws IOException {
    User user = new User("signing-pem");
    String key = user.run("keys", "new", "first", "--raw").ok().out();
    Path pem = user.file("first.pem");
    user.run("keys", "export", "first", pem).ok();
    String text = Files.readString(pem);

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(pem)))
        .isEqualTo("rw-------");
    Disk.write(user.file("pasted.pem"), "\ufeff" + text.replace("\n", " \r\n  "));
    assertThat(user.run("keys", "import", "second", user.file("pasted.pem"), "--raw").ok().out())
        .isEqualTo(key);
    user.run("keys", "new", "third").ok();
    user.run("keys", "import", "third", pem).exits(2);
    user.run("keys", "export", "third", pem).exits(2);
    assertThat(pem).hasContent(text);
    Map.of(
            text.substring(0, 60),
            "cut short",
            text + text,
            "it has 2",
            text.replace("PRIVATE", "PUBLIC"),
            "it has 0",
            text.replace("PRIVATE", "ENCRYPTED PRIVATE"),
            "is encrypted")
        .forEach(
            (bad, cause) -> {
              Disk.write(pem, bad);
              assertThat(user.run("keys", "import", "fourth", pem).exits(2).line("BAD"))
                  .contains(cause)
                  .doesNotContain(text.substring(50, 60));
            });
  }

  @Test
  @Tag("tools")
  @Tag("real")
  void openSslWritesAndReadsTheSameFiles() {
    User user = new User("signing-openssl");
    String openSslsKey =
        user.shell(
                "cd $QUORATE_HOME && openssl genpkey -algorithm ed25519 -out a.pem && openssl"
                    + " genpkey -algorithm x25519 -out x.pem && openssl pkey -in a.pem -pubout"
                    + " -outform DER | tail -c 32 | od -An -tx1 | tr -d ' \\n"
                    + "'")
            .ok()
            .out();

    assertThat(user.run("keys", "import", "a", user.file("a.pem"), "--raw").ok().out())
        .isEqualTo(openSslsKey + "\n");
    user.run("keys", "export", "a", user.file("back.pem")).ok();
    assertThat(user.file("back.pem")).hasSameBinaryContentAs(user.file("a.pem"));
    assertThat(user.run("keys", "import", "x", user.file("x.pem")).exits(2).line("BAD"))
        .contains("not for Ed25519");
  }
}
