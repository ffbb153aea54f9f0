package io.quorate.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Prints figures beside their baselines. */
final class Table {
  private Table() {}

  static void atLeast(String work, double ours, double baseline, String unit, double ratio) {
    row(work, ours, baseline, unit, "at least " + ratio, ours / baseline >= ratio);
  }

  static void atMost(String work, double ours, double baseline, String unit, double ratio) {
    row(work, ours, baseline, unit, "at most " + ratio, ours / baseline <= ratio);
  }

  @FormatMethod
  static void note(String format, Object... arguments) {
    System.out.println("    " + String.format(Locale.ROOT, format, arguments));
  }

  @FormatMethod
  static void line(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }

  static double median(double... figures) {
    return DoubleStream.of(figures).sorted().skip(figures.length / 2).findFirst().orElseThrow();
  }

  private static void row(
      String work, double ours, double baseline, String unit, String target, boolean holds) {
    System.out.printf(
        Locale.ROOT,
        "%-44s %,9.0f against %,9.0f %-5s ratio %5.2f, %s: %s%n",
        work,
        ours,
        baseline,
        unit,
        ours / baseline,
        target,
        holds ? "holds" : "FALLS SHORT");
  }
}
