package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import java.util.function.DoubleBinaryOperator;

/**
 * What TeaVM makes of {@code java.lang.Math}. {@link StrictMath} gives the same bits on every JDK
 * and processor.
 */
@SuppressWarnings("ImmutableEnumChecker") // The operators have no state.
public enum MathCall implements HostImport {
  ACOS((x, unused) -> StrictMath.acos(x)),
  ASIN((x, unused) -> StrictMath.asin(x)),
  ATAN((x, unused) -> StrictMath.atan(x)),
  ATAN2(StrictMath::atan2),
  CEIL((x, unused) -> StrictMath.ceil(x)),
  COS((x, unused) -> StrictMath.cos(x)),
  EXP((x, unused) -> StrictMath.exp(x)),
  FLOOR((x, unused) -> StrictMath.floor(x)),
  LOG((x, unused) -> StrictMath.log(x)),
  POW(StrictMath::pow),
  SIN((x, unused) -> StrictMath.sin(x)),
  SQRT((x, unused) -> StrictMath.sqrt(x)),
  TAN((x, unused) -> StrictMath.tan(x));

  private final DoubleBinaryOperator function;

  MathCall(DoubleBinaryOperator function) {
    this.function = function;
  }

  @Override
  public String module() {
    return "teavmMath";
  }

  @Override
  public Signature signature() {
    Bytes one = Bytes.EMPTY.append(Signature.F64);
    return new Signature(this == ATAN2 || this == POW ? one.append(one) : one, one);
  }

  /** Takes and gives the bits of doubles. */
  long apply(long[] arguments) {
    return Double.doubleToLongBits(
        function.applyAsDouble(
            Double.longBitsToDouble(arguments[0]), Double.longBitsToDouble(arguments[1])));
  }
}
