package io.quorate.monitor;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.quorate.protocol.PublicKey;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * What the peers have signed about this node's newest block.
 *
 * @param own this node's claim
 */
record Survey(Claim own, ValidatorSet validators, List<Answer> answers) {
  /**
   * What one peer gave that could be verified.
   *
   * @param claim on that block, or on an earlier one if the peer is behind
   * @param next the header after that block
   * @param rival a header for that height that is not the block's
   * @param pruned whether it has neither claim nor next header, but a quorum's later one
   */
  record Answer(
      NodeAddress peer,
      Optional<Claim> claim,
      Optional<VerifiedHeader> next,
      Optional<VerifiedHeader> rival,
      boolean pruned) {
    /**
     * Takes the validators of the next header from this node's own state, so that no made-up
     * handover can lead past them.
     */
    static Answer of(EngineRpc peer, Trust root, BlockRef block, ValidatorSet signers) {
      Trust own = Trust.startingAt(block.chainId(), block.height() + 1, signers.hash());
      Optional<Claim> claim =
          ask(peer, () -> peer.claim(block.height()))
              .filter(found -> found.block().chainId().equals(block.chainId()));
      Optional<VerifiedHeader> next =
          ask(peer, () -> own.verify(peer.header(block.height() + 1), signers));
      boolean parted =
          next.filter(header -> !header.follows(block.hash())).isPresent()
              || claim
                  .filter(
                      found ->
                          found.block().height() == block.height() && !found.block().equals(block))
                  .isPresent();
      Optional<VerifiedHeader> rival =
          parted
              ? ask(
                      peer,
                      () -> LightClient.from(root).authenticate(peer, peer.header(block.height())))
                  .filter(header -> !header.hash().equals(block.hash()))
              : Optional.empty();
      return new Answer(
          peer.address(),
          claim,
          next.filter(header -> header.follows(block.hash())),
          rival,
          claim.isEmpty()
              && next.isEmpty()
              && ask(peer, () -> LightClient.from(root).newest(peer))
                  .filter(header -> header.height() > block.height() + 1)
                  .isPresent());
    }
  }

  /** Returns nothing if the peer is silent or lies, which the monitor treats alike. */
  static <T> Optional<T> ask(EngineRpc peer, Supplier<T> question) {
    try {
      return Optional.of(question.get());
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Survey.class)
          .debug("{}: {}", peer.address(), NodeProblem.of(peer.address(), e).reason());
      return Optional.empty();
    }
  }

  /** Returns the claims on this block, this node's first. */
  List<Claim> claims() {
    return heard().filter(claim -> claim.block().equals(own.block())).toList();
  }

  /** Returns the next header: one that contradicts this node, if any does. */
  Optional<VerifiedHeader> next() {
    return answers.stream()
        .flatMap(answer -> answer.next().stream())
        .max(Comparator.comparing(this::contradicts));
  }

  Optional<VerifiedHeader> rival() {
    return answers.stream().flatMap(answer -> answer.rival().stream()).findFirst();
  }

  boolean isContradicted() {
    return rival().isPresent() || next().filter(this::contradicts).isPresent();
  }

  boolean isLeftBehind() {
    return next().isEmpty() && answers.stream().anyMatch(Answer::pruned);
  }

  List<PublicKey> silent() {
    Set<PublicKey> answered = heard().map(Claim::signer).collect(toSet());
    return validators.keys().stream().filter(key -> !answered.contains(key)).toList();
  }

  boolean isOutage() {
    return validators.isBlockedBy(silent());
  }

  /** Returns the validators who claim other outputs than this node. */
  List<PublicKey> dissenters() {
    return claims().stream()
        .filter(claim -> !claim.outputs().equals(own.outputs()))
        .map(Claim::signer)
        .filter(validators.keys()::contains)
        .toList();
  }

  /**
   * Whether those who agree on some outputs, with those who are still running the block, make a
   * quorum.
   */
  boolean couldCommit() {
    List<Claim> behind =
        heard().filter(claim -> claim.block().height() < own.block().height()).toList();
    return claims().stream().collect(groupingBy(Claim::outputs)).values().stream()
        .anyMatch(
            agreeing ->
                validators.isQuorum(
                    validators.powerOf(
                        Stream.concat(agreeing.stream(), behind.stream())
                            .map(Claim::signer)
                            .toList())));
  }

  private boolean contradicts(VerifiedHeader next) {
    return !Outputs.signedIn(next).equals(own.outputs());
  }

  private Stream<Claim> heard() {
    return Stream.concat(
        Stream.of(own), answers.stream().flatMap(answer -> answer.claim().stream()));
  }
}
