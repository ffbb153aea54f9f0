package io.quorate.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports on disk, each kept until the Judge has heard it. Those on one height go in order. */
final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final String ENDING = ".report";

  /** A refusal ends only when someone gives the Judge this chain, or lists this observer. */
  private static final Duration AFTER_REFUSAL = Duration.ofSeconds(30);

  /**
   * The Judge does not answer a report on a job until it has run that, and other reports must not
   * wait so long.
   */
  private static final Duration WHILE_A_JOB_RUNS = Duration.ofSeconds(5);

  private static final String OF_A_JOB = "-job";

  private final Path folder;
  private final Scheduler scheduler;
  private final Map<String, Deadline> refused = new HashMap<>();
  private String lastComplaint = "";

  Outbox(Path folder, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.folder = folder;
  }

  synchronized void add(DisputeWire.Evidence evidence) {
    long height = evidence.getBlock().getSignedHeader().getHeader().getHeight();
    long turn =
        1
            + Disk.names(folder, ENDING).stream()
                .filter(name -> name.matches("[0-9]{9}-[0-9]+(" + OF_A_JOB + ")?"))
                .mapToLong(name -> Long.parseLong(name.substring(0, 9)))
                .max()
                .orElse(0);
    Disk.write(
        folder.resolve(
            String.format(
                Locale.ROOT,
                "%09d-%d%s",
                turn,
                height,
                (evidence.hasJob() ? OF_A_JOB : "") + ENDING)),
        out -> EvidenceCodec.write(evidence, out));
  }

  int size() {
    return Disk.names(folder, ENDING).size();
  }

  /** Sends what it can. One thread calls this. */
  void deliver(JudgeClient judge) {
    refused.values().removeIf(Deadline::hasPassed);
    for (String name : Disk.names(folder, ENDING)) {
      String height = name.substring(name.indexOf('-') + 1);
      Path file = folder.resolve(name + ENDING);
      if (refused.containsKey(height)) {
        continue;
      }
      try {
        JsonNode heard = judge.submit(Bytes.of(Disk.read(file, Limits.EVIDENCE_BYTES)));
        LOG.info(
            "The Judge has the report on height {}, in case {}.",
            height,
            Printable.brief(heard.path("id").asText()));
      } catch (UnreachableException e) {
        complain(e);
        if (!height.endsWith(OF_A_JOB)) {
          return;
        }
        refused.put(height, scheduler.deadline(WHILE_A_JOB_RUNS));
        continue;
      } catch (JudgeClient.Refusal | InputException e) {
        if (!(e instanceof JudgeClient.Refusal refusal
            && refusal.status() == JudgeClient.NO_CASE)) {
          complain(e);
          refused.put(height, scheduler.deadline(AFTER_REFUSAL));
          continue;
        }
      }
      Disk.delete(file);
      lastComplaint = "";
    }
  }

  private void complain(RuntimeException why) {
    String complaint = String.valueOf(why.getMessage());
    if (!complaint.equals(lastComplaint)) {
      LOG.warn("A report waits in {}. {}", folder, complaint);
    }
    lastComplaint = complaint;
  }
}
