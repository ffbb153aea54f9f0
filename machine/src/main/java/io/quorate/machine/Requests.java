package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.StateWire;
import java.time.Instant;
import java.util.function.Supplier;

/** Runs each of a signer's request ids once, and gives its first outcome to every repeat. */
record Requests(Envelope envelope, long height) {
  /** A passing failure is not remembered, so that the command can be sent again. */
  Outcome once(MeteredState view, Command command, Hash hash, Supplier<Outcome> run) {
    Bytes key = SystemKeys.request(envelope.signer(), command.requestId());
    Hash meaning = Hash.of(command.asRequested().encode());
    Leaf earlier = view.find(key);
    if (earlier != null) {
      StateWire.Request request = SystemRecords.request(earlier);
      if (!meaning.matches(request.getCommandHash())) {
        throw new CommandFailure(Code.REQUEST_ID_TAKEN, command.requestId(), request.getHeight());
      }
      Outcome first =
          SystemRecords.firstOutcome(request, view.attachment(earlier, request.getOutcomeSize()));
      view.charge((long) Fuel.STORED_BYTE * request.getOutcomeSize());
      return first.repeatedBy(hash, request.getHeight());
    }
    Outcome outcome = run.get();
    if (outcome.failure() == null || !outcome.failure().isPassing()) {
      Bytes encoded = outcome.encode();
      view.charge((long) Fuel.STORED_BYTE * encoded.size());
      var record =
          StateWire.Request.newBuilder()
              .setCommandHash(meaning.toByteString())
              .setHeight(height)
              .setOutcomeHash(Hash.of(encoded).toByteString())
              .setOutcomeSize(encoded.size());
      view.put(new Leaf(key, Bytes.of(record.build()), new MeteredState.Written(encoded)));
      // From the envelope's expiry, as the block's own time may be far behind.
      Bytes end = SystemKeys.requestEnd(envelope.id().expiry() + Limits.REQUEST_ID_SECONDS, key);
      view.find(end);
      view.put(new Leaf(end, SystemKeys.PRESENT));
    }
    return outcome;
  }

  static void forgetOld(MeteredState books, Instant now, long most) {
    Bytes bound = SystemKeys.requestEnd(Math.max(1, now.getEpochSecond()), Bytes.EMPTY);
    for (Leaf end : books.scan(new Range(SystemKeys.REQUEST_ENDS, bound), most)) {
      books.delete(end.key());
      books.delete(end.key().slice(bound.size(), end.key().size()));
    }
  }
}
