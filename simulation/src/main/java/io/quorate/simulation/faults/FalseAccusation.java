package io.quorate.simulation.faults;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.machine.Block;
import io.quorate.machine.ProvedRun;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * A report with all that the Judge needs to run a block, and a forged claim that an honest
 * validator got that block wrong.
 */
final class FalseAccusation {
  private FalseAccusation() {}

  static void make(NodeHome accuser, PublicKey victim, NodeAddress judge, Environment environment) {
    Duration timeout = ClientSettings.DEFAULT.timeout();
    Profile profile =
        Profile.fresh(GenesisFile.trust(accuser.genesis()), environment.now())
            .reaching(List.of(accuser.rpc()));
    try (ChainClient chain =
            new ChainClient(
                accuser.folder().resolve("no-profile"),
                profile,
                ClientSettings.DEFAULT.withEnvironment(environment));
        JudgeClient client = new JudgeClient(judge, timeout, RpcCredentials.NONE, environment)) {
      ProvedState after = chain.readSettled();
      if (after.height() >= profile.trust().firstHeight()) {
        client.submit(EvidenceCodec.encode(report(chain, after, accuser.validatorKey(), victim)));
      }
    } catch (QuorateException | JudgeClient.Refusal e) {
      LoggerFactory.getLogger(FalseAccusation.class)
          .info("The accusation was not heard. {}", e.getMessage());
    }
  }

  private static DisputeWire.Evidence report(
      ChainClient chain, ProvedState after, SigningKey key, PublicKey victim) {
    SignedBlock block = chain.block(after.height());
    ProvedState before = chain.readAt(after.height() - 1);
    BlockRef ref = BlockRef.of(block.header());
    Outputs right = Outputs.signedIn(after.header());
    Claim wrong =
        Claim.sign(
            ref,
            new Outputs(Hash.of(right.appHash().bytes()), right.results(), right.nextValidators()),
            key);
    return DisputeWire.Evidence.newBuilder()
        .addAllHandovers(before.handovers())
        .setBlock(block.header().encode())
        .addNext(after.header().encode())
        .addAllTransactions(block.transactions().stream().map(Bytes::toByteString).toList())
        .setReadProof(
            ProvedRun.run(before.trie(), Block.of(block.header(), block.transactions()))
                .readProof())
        .addClaims(wrong.signed().toBuilder().setSigner(victim.toByteString()))
        .addAlarms(Alarm.sign(ref, true, List.of(), key).signed())
        .build();
  }
}
