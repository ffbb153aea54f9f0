package io.quorate.proxy.dispatch;

/**
 * A shard as a queue with one server, after the Raft-S paper. Each command served earns a reward,
 * and each second that one spends there has a cost.
 */
public record QueueModel(double reward, double cost) {
  /** The paper's values, by which a command is worth a quarter of a second. */
  public static final QueueModel USUAL = new QueueModel(2.5, 10);

  /**
   * Returns the whole arrival rate that earns most without a limit, or 0 if none earns anything.
   */
  public long bestArrival(double service) {
    long below = (long) Math.max(0, service - Math.sqrt(cost * service / reward));
    return below + 1 < service
            && unlimited(service, below + 1.0) >= unlimited(service, (double) below) - 1e-9
        ? below + 1
        : below;
  }

  /** Returns the limit that earns most. It counts the command in service. */
  public int bestLimit(double service, double arrival) {
    double load = arrival / service;
    int limit = 1;
    while ((limit + 1) * (1 - load) - load * (1 - Math.pow(load, limit + 1.0))
        <= (1 - load) * (1 - load) * reward * service / cost) {
      limit++;
    }
    return limit;
  }

  /** Returns what a second earns, for an arrival rate below the service rate. */
  public double revenue(double service, double arrival, int limit) {
    double load = arrival / service;
    double beyond = Math.pow(load, limit + 1.0);
    return arrival * reward * (1 - Math.pow(load, limit)) / (1 - beyond)
        - cost * (load / (1 - load) - (limit + 1) * beyond / (1 - beyond));
  }

  private double unlimited(double service, double arrival) {
    return arrival * reward - cost * arrival / (service - arrival);
  }
}
