package io.quorate.operations.recovery;

import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.operations.host.Host;
import io.quorate.operations.node.ChainIds;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Succession;
import io.quorate.protocol.trie.Trie;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.nio.file.Path;
import java.util.List;

/**
 * What is needed to begin the chain that follows a convicted one. It all lies in one folder, which
 * the operators share.
 */
public record Recovery(Path folder, String chainId, Succession succession, VoidList voided) {

  /**
   * Writes the folder from a stopped node's state, which must be the one that the verdict finds
   * right. The node is not changed.
   *
   * @param verdict what the file was verified to say
   * @param oldNodes where to read the old chain's later blocks
   */
  public static Recovery make(
      Path folder,
      NodeHome honest,
      VerdictFile file,
      Verdict verdict,
      Roster validators,
      List<NodeAddress> oldNodes,
      Host host) {
    if (!verdict.kind().endsChain()) {
      throw new InputException(
          "The verdict is '%s', so the chain itself is sound. Run 'quorate node repair' on the"
              + " convicted nodes instead.",
          verdict.kind().label());
    }
    if (!Disk.names(folder, "").isEmpty()) {
      throw new InputException("%s is not empty. Choose another folder.", folder);
    }
    Trust trust = GenesisFile.trust(honest.genesis());
    long height = verdict.lastKeptHeight();
    Succession succession;
    VoidList voided;
    try (Store store = host.openStore(honest.store())) {
      Trie state = rightState(store, honest, verdict, height);
      Disk.write(
          NodeHome.snapshotBeside(folder.resolve("genesis.json")),
          out -> SnapshotFile.write(state, out));
      succession = new Succession(trust.chainId(), height, state.hash(), file.digest());
      voided =
          VoidList.write(
              folder.resolve("void.jsonl"),
              trust.through(Backup.handovers(store), height + 1, handover -> {}),
              new Store.Version(height, state),
              oldNodes,
              address ->
                  honest
                      .settings()
                      .connect(List.of(address), ClientSettings.DEFAULT.timeout(), host));
    }
    Disk.write(folder.resolve("verdict.json"), file::writeTo);
    Recovery recovery =
        new Recovery(folder, ChainIds.after(trust.chainId(), host), succession, voided);
    Disk.write(
        recovery.genesis(),
        GenesisFile.write(
            GenesisFile.json(honest.genesis()),
            succession,
            recovery.chainId,
            validators,
            host.environment().now()));
    return recovery;
  }

  public Path genesis() {
    return folder.resolve("genesis.json");
  }

  private static Trie rightState(Store store, NodeHome honest, Verdict verdict, long height) {
    List<Hash> right = verdict.lastKeptRoots();
    Trie state =
        store
            .at(height)
            .orElseThrow(
                () ->
                    new InputException(
                        "The node in %s does not have the state after block %d. Use one that ran"
                            + " that block.",
                        honest.folder(), height))
            .state();
    if (!right.contains(state.hash())) {
      throw new VerificationException(
          Rule.PROOF_ROOT,
          "After block %d the node in %s has the root %s, but the right one is %s. Use an honest"
              + " node.",
          height,
          honest.folder(),
          state.hash(),
          right.get(0));
    }
    return state;
  }
}
