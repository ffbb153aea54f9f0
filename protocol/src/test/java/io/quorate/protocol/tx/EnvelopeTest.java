package io.quorate.protocol.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import java.util.List;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
  private static final SigningKey KEY = new SigningKey(Hash.of(Bytes.utf8("signer")).bytes());
  private static final KeyPath A = KeyPath.parse("a");
  private static final List<Command> COMMANDS =
      List.of(
          Command.of(Language.statement("a/b=10"), Language.statement("sum(a/b,\"5\")"))
              .withFuel(9_000),
          new Command(
              List.of(new Guard(A, Guard.Test.AT_LEAST, Bytes.utf8("7"))),
              List.of(new Statement.Delete(A, true)),
              List.of(
                  new Statement.Grant(KEY.publicKey(), A),
                  new Statement.Revoke(KEY.publicKey(), KeyPath.ROOT)),
              2_000));
  private static final Envelope ENVELOPE =
      Envelope.sign("chain", Bytes.utf8("twelve bytes"), 1_800_000_000, COMMANDS, KEY);
  private static final Bytes FROZEN =
      Bytes.fromHex(
          "00515458010a05636861696e120c7477656c76652062797465731880a4a7da0622204b9896b645cf"
              + "e0049decc59d5c0f009b5b04d6d3fe4564828c721a2dca7e4cf92a2908a846120d0a0b0a03612f62"
              + "12040a02313012151a131a110a0373756d12051203612f6212030a01352a6808d00f120712050a01"
              + "6110011a080a016110081a0137222722250a204b9896b645cfe0049decc59d5c0f009b5b04d6d3fe"
              + "4564828c721a2dca7e4cf912016122272a250a204b9896b645cfe0049decc59d5c0f009b5b04d6d3"
              + "fe4564828c721a2dca7e4cf912012fe55eb26c4ec770239d29e239f524582d472055b8875021c397"
              + "ffc655dbf2acb44fb16379de5d5bb58198f7351c7734fb0ebb68904560bc4662631638f26f110b");

  @Test
  void versionOneIsFrozen() {
    var decoded = (Envelope) Transaction.decode(FROZEN);
    assertThat(decoded.commands()).isEqualTo(COMMANDS);
    assertThat(decoded.isSigned()).isTrue();
    assertThat(decoded.id())
        .isEqualTo(new TxId(1_800_000_000, Hash.of(FROZEN.slice(0, FROZEN.size() - 64))));
    assertThat(ENVELOPE.encode().hex()).isEqualTo(FROZEN.hex());
  }

  @Test
  void noChangedBitLeavesASignedEnvelope() {
    for (int bit = 0; bit < 8 * FROZEN.size(); bit++) {
      byte[] changed = FROZEN.toArray();
      changed[bit / 8] = (byte) (changed[bit / 8] ^ (1 << bit % 8));
      assertThat(isSignedEnvelope(Bytes.of(changed))).as("bit %d", bit).isFalse();
    }
  }

  @Test
  void anUnknownFieldIsRefusedThoughSigned() {
    Bytes signed = FROZEN.slice(0, FROZEN.size() - 64).append(Bytes.fromHex("7801"));
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> Transaction.decode(signed.append(KEY.sign(signed))))
        .withMessageContaining("canonical");
  }

  @Test
  void aLaterVersionIsNamed() {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(
            () ->
                Transaction.decode(
                    FROZEN.slice(0, 4).append(2).append(FROZEN.slice(5, FROZEN.size()))))
        .withMessageContaining("version 2");
  }

  @Test
  void anIdSurvivesItsText() {
    for (int index : new int[] {0, 999}) {
      CommandId id = new CommandId(ENVELOPE.id(), index);
      assertThat(CommandId.parse(id.toString())).isEqualTo(id);
    }
  }

  private static boolean isSignedEnvelope(Bytes bytes) {
    try {
      return Transaction.decode(bytes) instanceof Envelope envelope && envelope.isSigned();
    } catch (InputException malformed) {
      return false;
    }
  }
}
