package io.quorate.node.jobs;

import static java.util.stream.Collectors.toSet;

import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobVote;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A job as the node's newest state has it, with its votes and the validators. */
record JobView(JobRecord record, List<JobRecord.RecordedVote> votes, ValidatorSet validators) {
  static Optional<JobView> in(Trie state, long number, ValidatorSet validators) {
    return JobRecord.in(state, number)
        .map(
            record ->
                new JobView(
                    record,
                    StreamSupport.stream(
                            state.scan(SystemKeys.jobVotes(number)).spliterator(), false)
                        .map(JobRecord.RecordedVote::read)
                        .toList(),
                    validators));
  }

  JobDefinition job() {
    return record.definition();
  }

  Optional<JobOutcome.Summary> voteOf(PublicKey key) {
    return cast().filter(vote -> vote.signer().equals(key)).map(JobVote::outcome).findAny();
  }

  Stream<JobVote> cast() {
    return votes.stream().map(JobRecord.RecordedVote::vote);
  }

  boolean haveAllVoted() {
    return cast().map(JobVote::signer).collect(toSet()).containsAll(validators.keys());
  }

  /** Returns those who have voted for another outcome. */
  Set<PublicKey> dissenters(JobOutcome.Summary own) {
    return cast().filter(vote -> !vote.outcome().equals(own)).map(JobVote::signer).collect(toSet());
  }

  /** Whether the job has been given another outcome. */
  boolean contradicts(JobOutcome.Summary own) {
    return record.outcome().filter(agreed -> !agreed.equals(own)).isPresent();
  }

  /** Returns the block that a report is about. Nodes that choose the same one share a case. */
  long disputedHeight() {
    return record.outcome().isPresent()
        ? record.endedHeight()
        : votes.stream().mapToLong(JobRecord.RecordedVote::height).max().orElseThrow();
  }
}
