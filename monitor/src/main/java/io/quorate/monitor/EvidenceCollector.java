package io.quorate.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.machine.Block;
import io.quorate.machine.ProvedRun;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Comparison;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.JobVote;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.chain.EvidenceParts;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeFailure;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers the evidence for each kind of report. Headers and blocks come from this node's engine, or
 * else from a peer. Each is verified from the root anew, so that one peer's made-up handover spoils
 * no other's answer.
 */
record EvidenceCollector(Claims claims, NodePool nodes, Trust root) {
  private static final Logger LOG = LoggerFactory.getLogger(EvidenceCollector.class);

  /** Returns all that the Judge needs to run the surveyed block, with every side's word on it. */
  DisputeWire.Evidence incident(Survey survey) {
    BlockRef ref = survey.own().block();
    return nodes.ask(
        node -> {
          LightClient light = LightClient.from(root);
          VerifiedHeader header = header(light, node, ref);
          SignedBlock block = new SignedBlock(header, node.transactions(ref.height()));
          var evidence =
              EvidenceParts.about(light, node, header)
                  .addAllTransactions(
                      block.transactions().stream().map(Bytes::toByteString).toList())
                  .setReadProof(
                      ProvedRun.run(state(ref.height() - 1), Block.of(header, block.transactions()))
                          .readProof())
                  .addAllClaims(survey.claims().stream().map(Claim::signed).toList())
                  .addAlarms(
                      Alarm.sign(ref, survey.isContradicted(), survey.silent(), claims.key())
                          .signed())
                  .addAllStates(states(survey));
          survey.next().map(VerifiedHeader::encode).ifPresent(evidence::addNext);
          survey.rival().map(VerifiedHeader::encode).ifPresent(evidence::setRival);
          return evidence.build();
        });
  }

  /**
   * Returns the proof that the chain went on from a block, and this node's word on that block as it
   * now is.
   */
  DisputeWire.Evidence cleared(Claim own) {
    return nodes.ask(
        node -> {
          LightClient light = LightClient.from(root);
          return EvidenceParts.about(light, node, header(light, node, own.block()))
              .addNext(light.authenticate(node, node.header(own.block().height() + 1)).encode())
              .addClaims(own.signed())
              .build();
        });
  }

  /** Returns all that the Judge needs to run a job, as the state after a block has it. */
  DisputeWire.Evidence job(long height, long number, List<JobVote> votes, ByteString readProof) {
    Ranges ranges =
        Ranges.of(
            Range.under(SystemKeys.VALIDATORS),
            Range.only(SystemKeys.jobCall(number)),
            Range.only(SystemKeys.job(number)));
    return nodes.ask(
        node -> {
          LightClient light = LightClient.from(root);
          VerifiedHeader block = light.authenticate(node, node.header(height));
          VerifiedHeader next = light.authenticate(node, node.header(height + 1));
          QueryWire.Proof state = node.prove(OptionalLong.of(height), ranges, true);
          Attachments.checkPage(next.appHash(), ranges, state);
          return EvidenceParts.about(light, node, block)
              .addNext(next.encode())
              .setJobReadProof(readProof)
              .setJob(
                  DisputeWire.JobEvidence.newBuilder()
                      .setNumber(number)
                      .setState(state)
                      .addAllVotes(votes.stream().map(JobVote::encode).toList()))
              .build();
        });
  }

  /** Returns a report for each pair of conflicting votes that the engine put into a block. */
  List<DisputeWire.Evidence> doubleVotes(long height) {
    return nodes.ask(
        node ->
            node.duplicateVotes(height).stream().map(votes -> doubleVote(node, votes)).toList());
  }

  private DisputeWire.Evidence doubleVote(EngineRpc node, JsonNode votes) {
    LightClient light = LightClient.from(root);
    JsonNode first = votes.path("vote_a");
    VerifiedHeader header = light.authenticate(node, node.header(Json.number(first, "height")));
    String chainId = header.header().getChainId();
    PublicKey signer =
        header.validators().keys().stream()
            .filter(key -> key.address().equals(Json.hex(first, "validator_address")))
            .findAny()
            .orElseThrow(() -> new InputException("A double vote is by no validator."));
    var evidence =
        EvidenceParts.about(light, node, header)
            .addDoubleVotes(
                DisputeWire.DoubleVote.newBuilder()
                    .setSigner(signer.toByteString())
                    .setFirst(EngineJson.vote(first, chainId))
                    .setSecond(EngineJson.vote(votes.path("vote_b"), chainId)));
    Survey.ask(node, () -> EvidenceParts.roster(node, header)).ifPresent(evidence::setReadProof);
    return evidence.build();
  }

  /** Compares this node's state with that of the first peer who has another and shows it. */
  private List<QueryWire.Proof> states(Survey survey) {
    long height = survey.own().block().height();
    for (Survey.Answer answer : survey.answers()) {
      Hash root =
          answer
              .claim()
              .filter(claim -> claim.block().equals(survey.own().block()))
              .orElse(survey.own())
              .outputs()
              .appHash();
      if (!root.equals(survey.own().outputs().appHash())) {
        EngineRpc peer = nodes.rpc(answer.peer(), nodes.newDeadline());
        Optional<List<QueryWire.Proof>> found =
            Survey.ask(
                peer,
                () ->
                    Comparison.explore(
                        state(height),
                        key -> shown(peer, height, root, key),
                        key -> key.startsWith(SystemKeys.RECORDS)));
        if (found.isPresent()) {
          return found.get();
        }
        LOG.info("{} did not show its state at height {}.", answer.peer(), height);
      }
    }
    return List.of();
  }

  private static Trie shown(EngineRpc peer, long height, Hash root, Bytes key) {
    Trie shown =
        ShownTrie.read(
            peer.prove(
                OptionalLong.of(height),
                Ranges.of(Range.only(key)),
                key.startsWith(SystemKeys.RECORDS)));
    if (!shown.hash().equals(root)) {
      throw new VerificationException(Rule.PROOF_ROOT, "It shows another state than it claimed.");
    }
    return shown;
  }

  private static VerifiedHeader header(LightClient light, EngineRpc node, BlockRef block) {
    VerifiedHeader header = light.authenticate(node, node.header(block.height()));
    if (!header.hash().equals(block.hash())) {
      throw new NodeFailure(
          "It has another block " + block.height() + " than this node ran.", false);
    }
    return header;
  }

  private Trie state(long height) {
    return claims.store().at(height).orElseThrow().state();
  }
}
