package io.quorate.node.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class JobSlotsTest {
  private final JobSlots slots = new JobSlots();
  private final List<JobRecord> waiting = new ArrayList<>();
  private long number;

  @Test
  void oneSignerLeavesASlotForOthers() {
    submit("aaaa");
    assertThat(takeAll()).isEqualTo("aa");
    submit("b");
    assertThat(takeAll()).isEqualTo("b");
  }

  @Test
  void signersTakeTurnsWhoeverCameFirst() {
    submit("aaabbbcccddd");
    StringBuilder order = new StringBuilder(takeAll());
    for (int ended = 0; !waiting.isEmpty(); ended++) {
      slots.release(key(order.charAt(ended)));
      order.append(takeAll());
    }
    assertThat(order).hasToString("abcdabcdabcd");
  }

  private void submit(String signers) {
    Hash any = Hash.of(Bytes.EMPTY);
    signers
        .chars()
        .forEach(
            signer ->
                waiting.add(
                    JobRecord.pending(
                        new JobDefinition(
                            "chain",
                            ++number,
                            new CommandId(new TxId(1, any), 0),
                            key(signer),
                            new Outcome.Called(Character.toString(signer), any),
                            any,
                            0,
                            any,
                            Instant.EPOCH,
                            Instant.EPOCH,
                            1,
                            Optional.empty()))));
  }

  private String takeAll() {
    return slots
        .take(waiting)
        .filter(waiting::remove)
        .map(job -> job.definition().function().name() + takeAll())
        .orElse("");
  }

  private static PublicKey key(int name) {
    return new PublicKey(Hash.of(Bytes.EMPTY.append(name)).bytes());
  }
}
