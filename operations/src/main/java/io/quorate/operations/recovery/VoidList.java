package io.quorate.operations.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.QuorateException;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.tx.TxId;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The writes in an old chain's blocks after the last one that counts.
 *
 * @param through the last block that a node showed; the old chain may have more
 * @param first the beginning of the list, for people
 */
public record VoidList(Path file, long through, long count, List<JsonNode> first) {
  private static final int SHOWN = 20;
  private static final Hash NO_TRANSACTIONS = EngineHashes.transactions(List.of());

  /**
   * Writes a line that names the chain, and a line for each command. Only blocks that the old
   * chain's quorum signed are listed.
   */
  static VoidList write(
      Path file,
      Trust trust,
      Store.Version kept,
      List<NodeAddress> oldNodes,
      Function<NodeAddress, NodePool> connect) {
    long after = kept.height();
    Lister lister = new Lister(kept);
    Disk.write(
        file,
        out -> {
          line(
              out,
              Json.object().put("version", 1).put("chain", trust.chainId()).put("after", after));
          for (NodeAddress address : oldNodes) {
            try (NodePool node = connect.apply(address)) {
              lister.listFrom(node, LightClient.from(trust), out);
            } catch (QuorateException e) {
              LoggerFactory.getLogger(VoidList.class)
                  .warn("A node of the old chain did not show its blocks. {}", e.getMessage());
            }
          }
          line(out, Json.object().put("through", lister.through));
        });
    return new VoidList(file, lister.through, lister.count, lister.first);
  }

  private static void line(OutputStream out, JsonNode json) throws IOException {
    out.write((json + "\n").getBytes(UTF_8));
  }

  private static final class Lister {
    private final Store.Version kept;
    private final Set<TxId> listed = new HashSet<>();
    private @Nullable Hash lastBlock;
    private final List<JsonNode> first = new ArrayList<>();
    private long through;
    private long count;

    Lister(Store.Version kept) {
      this.kept = kept;
      this.through = kept.height();
    }

    /** Goes on from where the last node ended, unless this one is on another branch. */
    void listFrom(NodePool node, LightClient light, OutputStream out) throws IOException {
      long tip = node.ask(light::newest).height();
      boolean sameBranch =
          tip >= through
              && lastBlock != null
              && node.ask(rpc -> light.at(rpc, through)).hash().equals(lastBlock);
      for (long at = sameBranch ? through + 1 : kept.height() + 1; at <= tip; at++) {
        long height = at;
        VerifiedHeader header = node.ask(rpc -> light.at(rpc, height));
        List<Bytes> transactions =
            NO_TRANSACTIONS.matches(header.header().getDataHash())
                ? List.of()
                : node.ask(rpc -> new SignedBlock(header, rpc.transactions(height))).transactions();
        for (Bytes transaction : transactions) {
          for (JsonNode write : writes(height, transaction)) {
            line(out, write);
            if (++count <= SHOWN) {
              first.add(write);
            }
          }
        }
        if (height >= through) {
          through = height;
          lastBlock = header.hash();
        }
      }
    }

    /**
     * Bytes that are malformed, or that their signer did not sign, are nobody's write. An envelope
     * that the kept state has run stays applied.
     */
    private List<JsonNode> writes(long height, Bytes bytes) {
      Transaction transaction;
      try {
        transaction = Transaction.decode(bytes);
      } catch (InputException malformed) {
        return List.of();
      }
      Envelope envelope = transaction.envelope().orElse(null);
      if (envelope != null
          && (!envelope.isSigned()
              || kept.state().find(SystemKeys.record(envelope.id())) != null
              || !listed.add(envelope.id()))) {
        return List.of();
      }
      List<JsonNode> writes = new ArrayList<>();
      for (Command command : transaction.commands()) {
        ObjectNode json = Json.object().put("height", height);
        if (envelope != null) {
          json.put("id", new CommandId(envelope.id(), writes.size()).toString())
              .put("signer", envelope.signer().toString());
        }
        writes.add(json.put("command", command.toString()));
      }
      return writes;
    }
  }
}
