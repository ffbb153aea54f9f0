package io.quorate.proxy.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.proxy.Environment;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTest {
  private static final ValidatorSet VALIDATORS =
      new ValidatorSet(
          List.of(new ValidatorSet.Member(new PublicKey(Hash.of(Bytes.EMPTY).bytes()), 10)));

  @TempDir Path folder;

  @Test
  void aKeyIsItsOwnersAloneAndIsNeverReplaced() throws IOException {
    Home home = new Home(folder);
    assertThat(home.ensureKey("alice", Environment.SYSTEM).publicKey())
        .isEqualTo(home.ensureKey("alice", Environment.SYSTEM).publicKey());
    assertThat(Files.getPosixFilePermissions(folder.resolve("keys/alice.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aNameCannotLeaveTheHome() {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> new Home(folder).ensureKey("../x", Environment.SYSTEM))
        .withMessageContaining("A name is");
  }

  @Test
  void clientsThatShareAProfileNeverLowerWhatItHasSeen() {
    Path file = folder.resolve("profile.json");
    profile("chain", 1).write(file);
    IntStream.rangeClosed(1, 40)
        .parallel()
        .forEach(height -> Profile.update(file, stored -> stored.merged(profile("chain", height))));
    Profile.update(file, stored -> stored.merged(profile("replaced", 99)));
    assertThat(Profile.read(file)).isEqualTo(profile("chain", 40));
  }

  @Test
  void aLaterVersionIsNamed() throws IOException {
    Path file = Files.writeString(folder.resolve("profile.json"), "{\"version\": 3}");
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> Profile.read(file))
        .withMessageContainingAll(file.toString(), "version 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aGenesisFileMayBeSavedWithAByteOrderMarkAndCrlf(String charset) throws IOException {
    String json =
        GenesisFile.write(
                Json.object(),
                new Genesis(
                    "chain", new Roster(VALIDATORS, Map.of()), true, List.of(), 1, List.of()),
                Instant.EPOCH)
            .toPrettyString();
    Path file =
        Files.writeString(
            folder.resolve("genesis.json"),
            (char) 0xfeff + json.replace("\n", "\r\n"),
            Charset.forName(charset));
    assertThat(GenesisFile.trust(file)).isEqualTo(Trust.startingAt("chain", 1, VALIDATORS.hash()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          {"version":1,"opne":true} -> cannot have the field opne
          {"version":1,"open":"yes"} -> must be true or false
          {"version":1,"open":true,"open":false} -> The field 'open' is there twice
          {"version":1,"comment":1,"comment":2} -> The field 'comment' is there twice
          {"version":1,"open":true,"threshold":2} -> threshold must be
          {"version":1} -> Nobody could ever write
          """)
  void aMistakeInAppStateIsNamed(String appState, String cause) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(
            () -> GenesisFile.parse("chain", VALIDATORS, Json.parse(appState.getBytes(UTF_8))))
        .withMessageContaining(cause);
  }

  private static Profile profile(String chainId, long seen) {
    return new Profile(
        List.of(NodeAddress.parse("https://node.example/rpc")),
        null,
        Profile.TRUSTING_PERIOD,
        Trust.startingAt(chainId, 1, VALIDATORS.hash()),
        seen,
        Instant.ofEpochSecond(seen),
        new Safeguards(NodeAddress.loopback(80), List.of(NodeAddress.loopback(81)), 1_000 - seen),
        new RpcCredentials("pem", Map.of("https://node.example:443", "user:secret")),
        List.of(NodeAddress.loopback(70)));
  }
}
