package example;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * {@code loan PRINCIPAL_CENTS MONTHS} prints a loan's amortisation schedule, at the yearly rate in
 * the key {@code rates/loan}. {@code mvn package} builds {@code target/loan.wasm}.
 *
 * <p>All amounts are whole cents. That also avoids {@code Math.sqrt}, {@code floor}, {@code log}
 * and their like, which TeaVM imports from outside WASI, where Quorate does not provide them.
 */
public final class Loan {
  private static final String RATE_KEY = "rates/loan";

  // A basis point is a hundredth of a per cent.
  private static final long BASIS_POINTS = 10_000;

  private final long principal;
  private final long months;
  private final long yearlyRate;

  private Loan(long principal, long months, long yearlyRate) {
    this.principal = principal;
    this.months = months;
    this.yearlyRate = yearlyRate;
  }

  public static void main(String[] args) {
    try {
      System.out.print(read(args).schedule());
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      Platform.exit(1);
    }
  }

  private static Loan read(String[] args) {
    if (args.length != 2) {
      throw new IllegalArgumentException("Usage: loan PRINCIPAL_CENTS MONTHS");
    }
    // These bounds keep every product within a long.
    long principal = number("PRINCIPAL_CENTS", args[0], 1, 100_000_000_000_000L);
    long months = number("MONTHS", args[1], 1, 1200);
    byte[] rate =
        Keys.get(RATE_KEY)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "There is no rate. Store one, in basis points a year, at "
                            + RATE_KEY
                            + "."));
    return new Loan(
        principal, months, number(RATE_KEY, new String(rate, UTF_8).trim(), 0, BASIS_POINTS));
  }

  private static long number(String name, String text, long min, long max) {
    boolean digits = !text.isEmpty() && text.length() <= 18;
    for (char c : text.toCharArray()) {
      digits &= c >= '0' && c <= '9';
    }
    long number = digits ? Long.parseLong(text) : -1;
    if (number < min || number > max) {
      throw new IllegalArgumentException(
          name + " must be a whole number from " + min + " to " + max + ", but is '" + text + "'.");
    }
    return number;
  }

  /** Returns one month's interest, rounded half up. */
  private long interestOn(long balance) {
    return (balance * yearlyRate + 6 * BASIS_POINTS) / (12 * BASIS_POINTS);
  }

  private boolean isRepaidBy(long payment) {
    long balance = principal;
    for (int month = 0; month < months && balance > 0; month++) {
      balance += interestOn(balance) - payment;
    }
    return balance <= 0;
  }

  /** Finds by bisection the least monthly payment that repays the loan in time. */
  private long monthlyPayment() {
    long tooLittle = interestOn(principal);
    long enough = principal + interestOn(principal);
    while (enough - tooLittle > 1) {
      long middle = (tooLittle + enough) / 2;
      if (isRepaidBy(middle)) {
        enough = middle;
      } else {
        tooLittle = middle;
      }
    }
    return enough;
  }

  /** Returns the schedule as CSV. The last payment is only what is left. */
  private String schedule() {
    var csv = new StringBuilder("month,payment,interest,principal,balance\n");
    long monthlyPayment = monthlyPayment();
    long balance = principal;
    for (int month = 1; balance > 0; month++) {
      long interest = interestOn(balance);
      long payment = Math.min(monthlyPayment, balance + interest);
      balance -= payment - interest;
      csv.append(month);
      for (long cents : new long[] {payment, interest, payment - interest, balance}) {
        csv.append(',').append(cents / 100).append('.').append(cents / 10 % 10).append(cents % 10);
      }
      csv.append('\n');
    }
    return csv.toString();
  }
}
