package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.wire.EngineWire;

/**
 * How a transaction fared. All but {@code log} is signed in the next header.
 *
 * @param code 0, or why it did not run, or why its first failed command failed
 * @param data what plain text yielded; an envelope's outcomes are in its record
 */
public record TxResult(int code, Bytes data, long fuelWanted, long fuelUsed, String log) {
  static TxResult refused(Failure failure) {
    return new TxResult(failure.code(), Bytes.EMPTY, 0, 0, failure.message());
  }

  static TxResult malformed(String why) {
    return new TxResult(Code.MALFORMED.number(), Bytes.EMPTY, 0, 0, why);
  }

  public EngineWire.SignedResult signed() {
    return EngineWire.SignedResult.newBuilder()
        .setCode(code)
        .setData(data.toByteString())
        .setGasWanted(fuelWanted)
        .setGasUsed(fuelUsed)
        .build();
  }
}
