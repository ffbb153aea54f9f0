package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.CommandCodec;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import io.quorate.protocol.wire.TxWire;
import java.util.List;
import java.util.stream.Stream;

/**
 * An admin statement that waits for more approvals.
 *
 * @param approvers the admins who have sent it
 * @param height that of the first approval
 */
public record Proposal(Statement statement, List<PublicKey> approvers, long height) {
  public Proposal {
    approvers = List.copyOf(approvers);
  }

  public static Proposal read(Leaf leaf) {
    var record = Messages.parse(StateWire.Proposal.parser(), leaf.record(), "proposal");
    return new Proposal(
        CommandCodec.decode(
            Messages.parse(TxWire.Statement.parser(), Bytes.of(record.getStatement()), "proposal")),
        record.getApproversList().stream().map(PublicKey::of).toList(),
        record.getHeight());
  }

  public Hash id() {
    return Hash.of(Bytes.of(statement.encode()));
  }

  public Proposal without(PublicKey admin) {
    return new Proposal(
        statement, approvers.stream().filter(other -> !other.equals(admin)).toList(), height);
  }

  public Proposal approvedBy(PublicKey admin) {
    return new Proposal(
        statement, Stream.concat(approvers.stream(), Stream.of(admin)).distinct().toList(), height);
  }

  public Leaf toLeaf() {
    return new Leaf(
        SystemKeys.proposal(id()),
        Bytes.of(
            StateWire.Proposal.newBuilder()
                .setStatement(statement.encode().toByteString())
                .addAllApprovers(approvers.stream().map(PublicKey::toByteString).toList())
                .setHeight(height)
                .build()));
  }
}
