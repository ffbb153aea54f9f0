package io.quorate.cli.shards;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.dispatch.ConsensusTime;
import io.quorate.proxy.dispatch.QueueModel;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.tree.TreeClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "model",
    description = {
      "Give the distribution of consensus time, and each shard's best arrival rate and queue limit,"
          + " after the Raft-S paper.",
      "Without --delays or --rates, it takes the round trip from here to each node of each shard."
    },
    footer = {
      "  quorate shards model --delays 20,25,30,40,45,50 --quorum 3",
      "  quorate shards model --rates 30,40,50,60",
      "  quorate shards model"
    })
final class ShardsModelCommand extends ClientAction {
  private static final int TRIPS = 9;

  @Option(
      names = "--delays",
      order = 1,
      split = ",",
      paramLabel = "MS",
      description = "The mean delay of each of one shard's followers, in milliseconds.")
  List<Double> delays = new ArrayList<>();

  @Option(
      names = "--quorum",
      order = 2,
      paramLabel = "N",
      description = "How many of them must answer (default: more than two thirds).")
  @Nullable Integer quorum;

  @Option(
      names = "--rates",
      order = 3,
      split = ",",
      paramLabel = "N",
      description =
          "Each shard's service rate, a second (default: one for each mean consensus time).")
  List<Double> rates = new ArrayList<>();

  @Option(
      names = "--reward",
      order = 4,
      paramLabel = "R",
      description = "What a command that is served earns (default: 2.5).")
  double reward = QueueModel.USUAL.reward();

  @Option(
      names = "--cost",
      order = 5,
      paramLabel = "C",
      description = "What a second of its time in the shard costs (default: 10).")
  double cost = QueueModel.USUAL.cost();

  @Override
  protected Exit run(Report report) {
    if (!Stream.concat(rates.stream(), Stream.of(reward, cost))
        .allMatch(number -> number >= 0.001 && number <= 1_000_000)) {
      throw new InputException("Rates, the reward and the cost are from 0.001 to 1,000,000.");
    }
    List<List<Double>> shards =
        !delays.isEmpty() ? List.of(delays) : rates.isEmpty() ? measure() : List.of();
    List<Double> natural = new ArrayList<>();
    for (List<Double> followers : shards) {
      if (shards.size() > 1) {
        report.line("SHARD", natural.size() + 1);
      }
      ConsensusTime time =
          new ConsensusTime(followers, requireNonNullElse(quorum, 2 * followers.size() / 3 + 1));
      show(followers, time, report);
      natural.add(1_000 / Math.max(time.mean(), 0.1));
      if (rates.isEmpty()) {
        show(natural.get(natural.size() - 1), new QueueModel(reward, cost), report);
      }
    }
    rates.forEach(rate -> show(rate, new QueueModel(reward, cost), report));
    return report.ok();
  }

  private static void show(List<Double> followers, ConsensusTime time, Report report) {
    ObjectNode json =
        report
            .json()
            .withArrayProperty("consensus")
            .addObject()
            .put("mean", time.mean())
            .put("deviation", time.deviation());
    followers.forEach(json.putArray("delays")::add);
    ObjectNode within = json.putObject("within");
    IntStream.rangeClosed(time.quantile(0.0001), time.quantile(0.9999))
        .forEach(millis -> within.put(Integer.toString(millis), time.within(millis)));
    report.line(
        "DELAYS",
        followers.stream()
            .map(delay -> String.format(Locale.ROOT, "%.1f", delay))
            .collect(joining(" ", "", " ms")));
    report.line(
        "CONSENSUS",
        String.format(
            Locale.ROOT,
            "mean %.4f ms, deviation %.4f; p5 %d, p25 %d, median %d, p75 %d, p95 %d, p99 %d",
            time.mean(),
            time.deviation(),
            time.quantile(0.05),
            time.quantile(0.25),
            time.quantile(0.5),
            time.quantile(0.75),
            time.quantile(0.95),
            time.quantile(0.99)));
  }

  private static void show(double rate, QueueModel model, Report report) {
    long arrival = model.bestArrival(rate);
    int limit = arrival == 0 ? 0 : model.bestLimit(rate, (double) arrival);
    double revenue = model.revenue(rate, (double) arrival, limit);
    report
        .json()
        .withArrayProperty("queues")
        .addObject()
        .put("service", rate)
        .put("arrival", arrival)
        .put("limit", limit)
        .put("revenue", revenue);
    report.line(
        "QUEUE",
        String.format(
            Locale.ROOT,
            "service %.1f/s, arrival %d/s, limit %d, revenue %.4f",
            rate,
            arrival,
            limit,
            revenue));
  }

  private List<List<Double>> measure() {
    try (TreeClient tree = open()) {
      return (shard != null ? List.of(shard) : tree.shards().numbers())
          .stream()
              .map(tree.shards()::get)
              .map(
                  chain ->
                      chain.nodes().addresses().stream()
                          .map(node -> roundTrip(chain.nodes(), node))
                          .toList())
              .toList();
    }
  }

  /** Returns the median, in milliseconds. */
  private double roundTrip(NodePool nodes, NodeAddress node) {
    return DoubleStream.generate(
            () -> {
              long began = environment().scheduler().nanoTime();
              var unused = nodes.askOnly(node, EngineRpc::newestHeader);
              return Math.max(0.1, (environment().scheduler().nanoTime() - began) / 1e6);
            })
        .limit(TRIPS)
        .sorted()
        .skip(TRIPS / 2)
        .findFirst()
        .orElseThrow();
  }
}
