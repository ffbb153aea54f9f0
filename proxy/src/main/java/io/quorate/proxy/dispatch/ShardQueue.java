package io.quorate.proxy.dispatch;

import java.time.Duration;

/**
 * What one dispatcher has under way on one shard, and what it has learned of that shard's speed.
 * Times are in nanoseconds.
 */
final class ShardQueue {
  /** The rate is the best of this long, and of as long before. */
  private static final long WINDOW = Duration.ofSeconds(5).toNanos();

  /**
   * A shard serves in blocks, and so needs the work of several at once. That also lets the estimate
   * grow.
   */
  private static final int IN_SERVICE = 4;

  private static final int FIRST_LIMIT = 8;

  /** The paper's three. Each stays until the length reaches another's mark. */
  enum Signal {
    IDLE,
    START,
    STOP
  }

  /** How things stood when a command was sent. */
  record Ticket(long sentAt, long served) {}

  int length;
  Signal signal = Signal.IDLE;

  /** Commands a second. */
  double rate;

  double revenue;
  private int limit = FIRST_LIMIT;
  private int waitingRoom = FIRST_LIMIT;
  private long served;
  private double loneSeconds;
  private double rateOfWindow;
  private long windowBegan;

  int limit() {
    return limit;
  }

  Ticket sent(long now) {
    length++;
    signal();
    return new Ticket(now, served);
  }

  void failed() {
    length--;
    signal();
  }

  void served(Ticket ticket, long now) {
    length--;
    double seconds = Math.max(1, now - ticket.sentAt()) / 1e9;
    double sample = (++served - ticket.served()) / seconds;
    // With next to nothing in service, the time is a lone write's, even if that has grown.
    loneSeconds =
        IN_SERVICE * (rate * loneSeconds - 1) < waitingRoom
            ? seconds
            : Math.min(loneSeconds, seconds);
    double before = rate;
    if (served == 1 || now - windowBegan > WINDOW) {
      rate = rateOfWindow;
      rateOfWindow = 0;
      windowBegan = now;
    }
    rateOfWindow = Math.max(rateOfWindow, sample);
    rate = Math.max(rate, sample);
    if (rate != before) {
      long arrival = QueueModel.USUAL.bestArrival(rate);
      waitingRoom = QueueModel.USUAL.bestLimit(rate, (double) arrival);
      revenue = QueueModel.USUAL.revenue(rate, (double) arrival, waitingRoom);
    }
    limit = waitingRoom + (int) Math.ceil(IN_SERVICE * Math.max(1, rate * loneSeconds));
    signal();
  }

  private void signal() {
    signal =
        length >= limit
            ? Signal.STOP
            : length == 0
                ? Signal.IDLE
                : length == limit - 1 || signal == Signal.STOP ? Signal.START : signal;
  }
}
