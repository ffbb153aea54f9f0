package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.Participation;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The part of the shard that an envelope is signed for. It decides once, and keeps the decision
 * until every participant has proved that it finished.
 */
record Coordinator(StepRun run) {
  /** Runs the command on what every participant has read, or fails it as one of them says. */
  Runnable decide() {
    Envelope envelope = run.step.subject();
    Admission.objection(envelope, run.chain, run.view, run.block.time())
        .ifPresent(
            failure -> {
              throw new CommandFailure(failure);
            });
    StepRun.require(run.view.find(SystemKeys.decision(envelope.id())) == null);
    List<VerifiedEvidence> votes =
        run.step.evidence().stream()
            .map(evidence -> VerifiedEvidence.inStep(evidence, run.view, run.rules))
            .toList();
    if (!votes.stream().map(VerifiedEvidence::shard).toList().equals(envelope.participants())) {
      throw VerifiedEvidence.refusal(Rule.PROOF_COMPLETE);
    }
    List<ShardWire.Reading> readings =
        votes.stream()
            .map(
                vote ->
                    vote.read(
                        SystemKeys.prepared(envelope.id()),
                        (leaf, attachment) -> SystemRecords.reading(leaf, attachment.get())))
            .toList();
    MeteredState view = run.forCommand();
    RemoteState foreign =
        RemoteState.locked(
            envelope.holds(),
            readings.stream().flatMap(reading -> reading.getItemsList().stream()).toList(),
            run.chain,
            view.meter());
    WritePermits permits =
        run.rules.ownerDecidesRights()
            ? VerifiedEvidence.checked(() -> WritePermits.in(readings))
            : WritePermits.NONE;
    return () -> {
      CommandRun command =
          new CommandRun(
              new KeyLocator(view, run.chain.getShard(), foreign, permits),
              run.chain,
              envelope.signer(),
              Optional.of(new CommandId(envelope.id(), 0)),
              envelope.commands().get(0).terms(),
              run.block);
      Hash hash = envelope.commandHash(0);
      Outcome outcome =
          readings.stream()
              .filter(reading -> reading.getCode() != 0)
              .findFirst()
              .map(
                  no ->
                      new Outcome(
                          hash,
                          new Failure(no.getCode(), no.getSubject(), no.getNumber()),
                          false,
                          List.of()))
              .orElseGet(
                  () ->
                      command.run(
                          envelope.commands().get(0),
                          hash,
                          new Requests(envelope, run.block.height())));
      var effects = ShardWire.Effects.newBuilder().setSigner(envelope.signer().toByteString());
      if (outcome.failure() == null) {
        run.log(command.changes(), effects.getSigner(), envelope.id());
        command.exported().forEach(change -> effects.addChanges(ShardItems.of(change)));
      }
      votes.forEach(vote -> vote.note(run.books));
      run.spent(view);
      run.record(envelope, outcome);
      keep(envelope.id(), effects.build(), envelope.participants());
    };
  }

  /**
   * Once an envelope has expired here it can never run, so a participant's proof that it waits is
   * enough.
   */
  Runnable abort() {
    TxId id = run.step.ids().get(0);
    StepRun.require(
        id.isExpiredAt(run.block.time())
            && run.view.find(SystemKeys.decision(id)) == null
            && run.view.find(SystemKeys.record(id)) == null);
    VerifiedEvidence said = run.verifiedEvidence();
    ShardWire.Prepared waiting =
        said.read(SystemKeys.prepared(id), (leaf, attachment) -> SystemRecords.prepared(leaf));
    StepRun.require(
        waiting.getCoordinator() == run.chain.getShard()
            && waiting.getParticipantsCount() <= Limits.SHARDS
            // An older proof could be of an envelope that has been aborted and forgotten since.
            && said.header().stateHeight()
                >= SystemRecords.removal(run.view.find(SystemKeys.forgotten(said.shard()))));
    return () -> {
      said.note(run.books);
      keep(id, ShardWire.Effects.getDefaultInstance(), waiting.getParticipantsList());
    };
  }

  Runnable forget() {
    VerifiedEvidence said = run.verifiedEvidence();
    LeafLookup theirs =
        said.read(0, Participation.endsOf(run.step.ids()), page -> LeafLookup.of(page.leaves()));
    List<Leaf> ended =
        run.step.ids().stream()
            .filter(id -> Participation.hasEnded(id, theirs, said.header()))
            .flatMap(id -> Stream.ofNullable(run.view.find(SystemKeys.decision(id))))
            .filter(leaf -> SystemRecords.decision(leaf).getPendingList().contains(said.shard()))
            .toList();
    StepRun.require(!ended.isEmpty());
    Bytes mark = SystemKeys.forgotten(said.shard());
    long height = Math.max(said.header().stateHeight(), SystemRecords.removal(run.view.find(mark)));
    return () -> {
      said.note(run.books);
      run.books.put(
          new Leaf(mark, Bytes.of(StateWire.Removal.newBuilder().setHeight(height).build())));
      for (Leaf leaf : ended) {
        ShardWire.Decision decision = SystemRecords.decision(leaf);
        List<Integer> pending =
            decision.getPendingList().stream().filter(shard -> shard != said.shard()).toList();
        if (pending.isEmpty()) {
          run.books.delete(leaf.key());
        } else {
          run.books.put(
              new Leaf(
                  leaf.key(),
                  Bytes.of(decision.toBuilder().clearPending().addAllPending(pending).build()),
                  leaf.attachment()));
        }
      }
    };
  }

  private void keep(TxId id, ShardWire.Effects effects, List<Integer> participants) {
    Bytes attachment = Bytes.of(effects);
    run.books.put(
        new Leaf(
            SystemKeys.decision(id),
            Bytes.of(
                ShardWire.Decision.newBuilder()
                    .setAttachmentHash(Hash.of(attachment).toByteString())
                    .addAllPending(participants)
                    .build()),
            new MeteredState.Written(attachment)));
  }
}
