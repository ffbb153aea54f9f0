package io.quorate.simulation.world;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.operations.host.Host;
import io.quorate.proxy.Environment;
import io.quorate.simulation.network.SimulatedNetwork;
import io.quorate.simulation.runtime.Computer;
import io.quorate.simulation.runtime.EventLoop;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * One simulated world: its time, its network, its computers and what runs on them. The thread that
 * makes it drives it, since time passes only while that thread waits.
 *
 * <p>While it is open, standard error goes to the log of whichever simulated process is running.
 */
public final class World implements AutoCloseable {
  private final SplittableRandom random;
  private final EventLoop loop;
  private final SimulatedProcess driver;
  private final SimulatedNetwork network;
  private final Daemons daemons;
  private final Map<String, Computer> computers = new LinkedHashMap<>();
  private final PrintStream standardError = System.err;
  private Consumer<byte[]> driverLog = standardError::writeBytes;

  /**
   * Takes the file system that holds the nodes' folders, a real folder for the Judge's SQLite, and
   * the usual time for a message.
   */
  public World(long seed, FileSystem files, Path scratch, Duration latency) {
    random = new SplittableRandom(seed);
    loop = new EventLoop(random.split());
    driver = process("driver", "driver", text -> driverLog.accept(text));
    network = new SimulatedNetwork(driver, random.split(), latency);
    daemons = new Daemons(this, files, scratch);
    System.setErr(
        new PrintStream(
            new OutputStream() {
              @Override
              public void write(int one) {
                write(new byte[] {(byte) one}, 0, 1);
              }

              @Override
              public void write(byte[] bytes, int from, int length) {
                loop.current().orElse(driver).log(Arrays.copyOfRange(bytes, from, from + length));
              }
            },
            true,
            UTF_8));
  }

  public EventLoop loop() {
    return loop;
  }

  public SimulatedNetwork network() {
    return network;
  }

  public Daemons daemons() {
    return daemons;
  }

  /** Returns the process of the thread that made the world. It never dies. */
  public SimulatedProcess driver() {
    return driver;
  }

  /** Returns a source of chance of its own, so that one part's draws do not shift another's. */
  public RandomGenerator newRandom() {
    return random.split();
  }

  public Computer computer(String name) {
    return computers.computeIfAbsent(name, Computer::new);
  }

  public List<Computer> computers() {
    return List.copyOf(computers.values());
  }

  public SimulatedProcess process(String computer, String name, Consumer<byte[]> log) {
    return new SimulatedProcess(loop, computer(computer), name, log);
  }

  /** Returns what adds to a log file, with the virtual time before each line. */
  public Consumer<byte[]> logTo(Path file) {
    AtomicBoolean midLine = new AtomicBoolean();
    return text -> {
      String stamp =
          text.length == 0 || midLine.getAndSet(text[text.length - 1] != '\n')
              ? ""
              : loop.now() / 1_000_000 + " ms ";
      try {
        Files.writeString(
            file,
            stamp + new String(text, UTF_8),
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  /** Has the driver's own log go to a file, in place of standard error. */
  public void logDriverTo(Path file) {
    driverLog = logTo(file);
  }

  public Environment environment(SimulatedProcess process) {
    return new Environment(process, process::now, newRandom(), network.of(process));
  }

  /** Returns the world as an operator's commands see it. */
  public Host host(SimulatedProcess operator, Consumer<String> progress) {
    return new SimulatedHost(daemons, network, operator, environment(operator), progress);
  }

  @Override
  public void close() {
    try {
      daemons.killAll();
      loop.close();
    } finally {
      System.setErr(standardError);
    }
  }
}
