package io.quorate.protocol.state;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxId;

/**
 * Where the system's own leaves lie. Paths begin with a byte below 0x03, and these with one from
 * 0x10. Within a kind the width is fixed or the key ends with a path's, so none is another's
 * prefix.
 */
public final class SystemKeys {
  public static final Bytes CHAIN = kind(0x10);
  public static final Bytes HEAD = kind(0x11);
  public static final Bytes VALIDATORS = kind(0x12);
  public static final Bytes ADMINS = kind(0x13);
  public static final Bytes GRANTS = kind(0x14);
  public static final Bytes PROPOSALS = kind(0x15);
  public static final Bytes RECORDS = kind(0x16);

  public static final Bytes REQUESTS = kind(0x17);
  public static final Bytes REQUEST_ENDS = kind(0x18);
  private static final Bytes REMOVALS = kind(0x19);
  public static final Bytes FUNCTIONS = kind(0x1a);
  public static final Bytes MODULES = kind(0x1b);
  public static final Bytes CALL_GRANTS = kind(0x1c);
  public static final Bytes KEPT_MODULES = kind(0x1d);

  /** A leaf beneath this holds only its attachment. The next byte says what that is. */
  public static final Bytes BLOBS = kind(0x1e);

  public static final Bytes PEERS = kind(0x20);
  public static final Ranges ALL_PEERS = Ranges.of(Range.under(PEERS));
  public static final Bytes LOCATIONS = kind(0x21);
  public static final Bytes MOVES = kind(0x22);
  public static final Bytes LOCKS = kind(0x23);
  public static final Bytes PREPARED = kind(0x24);
  public static final Bytes FINISHED = kind(0x25);
  public static final Bytes DECISIONS = kind(0x26);
  public static final Bytes MAP = kind(0x27);
  private static final Bytes FORGOTTEN = kind(0x28);

  /** Holds the number of the last job. */
  public static final Bytes LAST_JOB = kind(0x30);

  public static final Bytes JOBS = kind(0x31);
  private static final Bytes JOB_IDS = kind(0x32);

  /** A leaf for each pending job, which holds its signer. */
  public static final Bytes JOB_QUEUE = kind(0x33);

  private static final Bytes JOB_VOTES = kind(0x34);

  /** The record of a leaf that says all by being there: an admin or a grant. */
  public static final Bytes PRESENT = kind(1);

  private SystemKeys() {}

  public static Bytes validator(PublicKey key) {
    return VALIDATORS.append(key.bytes());
  }

  public static Bytes admin(PublicKey key) {
    return ADMINS.append(key.bytes());
  }

  public static Bytes grant(PublicKey holder, KeyPath prefix) {
    return grants(holder).from().append(prefix.key());
  }

  public static Range grants(PublicKey holder) {
    return Range.under(GRANTS.append(holder.bytes()));
  }

  public static Bytes callGrant(PublicKey holder, String function) {
    return callGrants(holder).from().append(Bytes.utf8(function)).append(0);
  }

  public static Range callGrants(PublicKey holder) {
    return Range.under(CALL_GRANTS.append(holder.bytes()));
  }

  /** Returns the grant that a leaf beneath {@link #GRANTS} stands for. */
  public static Statement.Grant grantIn(Leaf leaf) {
    return new Statement.Grant(
        holderIn(leaf), KeyPath.fromKey(leaf.key().slice(1 + PublicKey.SIZE, leaf.key().size())));
  }

  /** Returns the grant that a leaf beneath {@link #CALL_GRANTS} stands for. */
  public static Statement.GrantCall callGrantIn(Leaf leaf) {
    return new Statement.GrantCall(
        holderIn(leaf), leaf.key().slice(1 + PublicKey.SIZE, leaf.key().size() - 1).text());
  }

  public static Bytes proposal(Hash statement) {
    return PROPOSALS.append(statement.bytes());
  }

  /** Returns whose leaf a validator's or an admin's is. */
  public static PublicKey member(Bytes key) {
    return new PublicKey(key.slice(1, key.size()));
  }

  /** Records lie in the order of their expiry, so that the oldest are found first. */
  public static Bytes record(TxId id) {
    return RECORDS.append(id.bytes());
  }

  public static Bytes request(PublicKey signer, String id) {
    return REQUESTS.append(Hash.of(signer.bytes().append(Bytes.utf8(id))).bytes());
  }

  /** These lie in the order in which their requests may be forgotten. */
  public static Bytes requestEnd(long second, Bytes request) {
    return new ByteWriter().raw(REQUEST_ENDS).u64(second).raw(request).toBytes();
  }

  /** Paths share 65,536 buckets, so that the state bounds what it keeps of removed keys. */
  public static Bytes removal(KeyPath path) {
    return REMOVALS.append(Hash.of(path.key()).bytes().slice(0, 2));
  }

  public static Bytes function(String name) {
    return FUNCTIONS.append(Bytes.utf8(name)).append(0);
  }

  public static Bytes module(Hash code) {
    return MODULES.append(code.bytes());
  }

  /**
   * Returns what the keys of a name's uploaded parts begin with. A byte with the part's index
   * follows.
   */
  public static Bytes upload(String name) {
    return BLOBS.append(0).append(Bytes.utf8(name)).append(0);
  }

  public static Bytes job(long number) {
    return numbered(JOBS, number);
  }

  public static Bytes jobCall(long number) {
    return numbered(BLOBS.append(1), number);
  }

  public static Bytes jobOutcome(long number) {
    return numbered(BLOBS.append(2), number);
  }

  /** Holds the job's number. */
  public static Bytes jobId(CommandId id) {
    return new ByteWriter().raw(JOB_IDS).raw(id.envelope().bytes()).u16(id.index()).toBytes();
  }

  public static Bytes queuedJob(long number) {
    return numbered(JOB_QUEUE, number);
  }

  public static Range jobVotes(long number) {
    return Range.under(numbered(JOB_VOTES, number));
  }

  public static Bytes jobVote(long number, PublicKey voter) {
    return jobVotes(number).from().append(voter.bytes());
  }

  public static Bytes peer(int shard) {
    return PEERS.append(shard);
  }

  /** Holds a height by which a shard had finished all whose decisions have been dropped. */
  public static Bytes forgotten(int shard) {
    return FORGOTTEN.append(shard);
  }

  public static Bytes location(KeyPath directory) {
    return LOCATIONS.append(directory.key());
  }

  public static Bytes move(KeyPath directory) {
    return MOVES.append(directory.key());
  }

  /** A lock covers its path and all beneath it. */
  public static Bytes lock(KeyPath path) {
    return LOCKS.append(path.key());
  }

  public static Range locksBeneath(KeyPath path) {
    Range keys = path.descendants();
    return new Range(LOCKS.append(keys.from()), LOCKS.append(keys.to()));
  }

  public static Bytes prepared(TxId id) {
    return PREPARED.append(id.bytes());
  }

  public static Bytes finished(TxId id) {
    return FINISHED.append(id.bytes());
  }

  public static Bytes decision(TxId id) {
    return DECISIONS.append(id.bytes());
  }

  /** Returns the job that a leaf of the queue is about. */
  public static long numberIn(Leaf leaf) {
    return new ByteReader(leaf.key().slice(1, leaf.key().size()), "job's number").u64();
  }

  /** Returns the envelope that a leaf is about. */
  public static TxId idIn(Leaf leaf) {
    return TxId.decode(leaf.key().slice(1, leaf.key().size()));
  }

  /** Returns the directory that a location or a move is about. */
  public static KeyPath pathIn(Leaf leaf) {
    return KeyPath.fromKey(leaf.key().slice(1, leaf.key().size()));
  }

  private static PublicKey holderIn(Leaf grant) {
    return new PublicKey(grant.key().slice(1, 1 + PublicKey.SIZE));
  }

  private static Bytes numbered(Bytes kind, long number) {
    return new ByteWriter().raw(kind).u64(number).toBytes();
  }

  private static Bytes kind(int first) {
    return Bytes.EMPTY.append(first);
  }
}
