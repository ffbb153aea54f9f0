package io.quorate.protocol;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A claim broke a rule. Whatever it claimed is not to be believed. */
public final class VerificationException extends RuntimeException {
  private final Rule rule;

  @FormatMethod
  public VerificationException(Rule rule, String format, @Nullable Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
    this.rule = rule;
  }

  public Rule rule() {
    return rule;
  }
}
