package example;

import io.quorate.client.Change;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.client.View;
import io.quorate.client.Watch;
import io.quorate.client.WriteResult;
import io.quorate.protocol.Bytes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;

/** Moves units between two keys on the current profile's chain, and keeps a receipt. */
public final class Transfer {
  private Transfer() {}

  public static void main(String[] arguments) {
    try (Quorate quorate = Quorate.builder().connect()) {
      quorate.write(Txn.create().put("bank/north", "100").put("bank/south", "0"));

      Txn transfer =
          Txn.create()
              .ifAtLeast("bank/north", 30)
              .compute("bank/north", "sum(bank/north,\"-30\")")
              .compute("bank/south", "sum(bank/south,\"30\")")
              .requestId(UUID.randomUUID().toString());
      WriteResult moved = quorate.write(transfer);
      // With a request id, a repeat has no second effect.
      System.out.println("repeated: " + quorate.writeAsync(transfer).join().repeated());

      View bank = quorate.read();
      bank.forEach("bank", (key, value) -> System.out.println(key + " holds " + value.text()));

      try (Watch watch = quorate.watch("bank/south", moved.height())) {
        Change change = watch.poll(Duration.ofMinutes(1)).orElseThrow();
        System.out.println("watched: " + change.value().map(Bytes::text).orElse("deleted"));
      }

      quorate.receipt(moved.id()).save(Path.of("transfer.receipt.json"));
    }
  }
}
