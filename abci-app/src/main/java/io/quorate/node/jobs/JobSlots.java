package io.quorate.node.jobs;

import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.JobRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which of the waiting jobs a node runs next. Signers take turns, and none gets all the
 * slots.
 */
final class JobSlots {
  static final int SLOTS = 3;

  /** The signers who have had a slot, the one who has waited longest first. */
  private final Set<PublicKey> served = new LinkedHashSet<>();

  private final List<PublicKey> running = new ArrayList<>();

  /**
   * Takes a slot for one of the jobs, if it can. One that is still pending goes before one that is
   * only to be checked.
   */
  Optional<JobRecord> take(List<JobRecord> waiting) {
    List<PublicKey> turns = List.copyOf(served);
    Optional<JobRecord> next =
        waiting.stream()
            .filter(job -> running.size() < SLOTS && held(job) < SLOTS - 1)
            .min(
                Comparator.<JobRecord, Boolean>comparing(job -> !job.isPending())
                    .thenComparing(this::held)
                    .thenComparing(job -> turns.indexOf(job.definition().signer()))
                    .thenComparing(job -> job.definition().number()));
    next.map(job -> job.definition().signer())
        .ifPresent(
            signer -> {
              running.add(signer);
              served.remove(signer);
              served.add(signer);
              if (served.size() > Limits.PENDING_JOBS) {
                served.remove(turns.get(0));
              }
            });
    return next;
  }

  void release(PublicKey signer) {
    running.remove(signer);
  }

  private int held(JobRecord job) {
    return Collections.frequency(running, job.definition().signer());
  }
}
