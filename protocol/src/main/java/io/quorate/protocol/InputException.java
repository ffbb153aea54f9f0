package io.quorate.protocol;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The caller's input is wrong or past a limit. Nothing was sent or changed. */
public class InputException extends IllegalArgumentException {
  @FormatMethod
  public InputException(String format, @Nullable Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
  }
}
