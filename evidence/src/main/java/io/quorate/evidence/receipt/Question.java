package io.quorate.evidence.receipt;

import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.TrailQuery;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.ReceiptWire;
import java.util.List;

/** What a receipt asks, as a client spells it. */
final class Question {
  private Question() {}

  static ReceiptWire.Receipt values(List<KeyPath> keys) {
    return ReceiptWire.Receipt.newBuilder()
        .setValues(
            ReceiptWire.Values.newBuilder()
                .addAllKeys(keys.stream().map(KeyPath::toString).toList()))
        .build();
  }

  static ReceiptWire.Receipt listing(Listing listing) {
    return ReceiptWire.Receipt.newBuilder().setListing(listing.encode()).build();
  }

  static ReceiptWire.Receipt count(Listing listing) {
    return ReceiptWire.Receipt.newBuilder().setCount(listing.withValues(false).encode()).build();
  }

  static ReceiptWire.Receipt history(TrailQuery query) {
    return ReceiptWire.Receipt.newBuilder().setHistory(query.encode()).build();
  }

  static ReceiptWire.Receipt job(CommandId id) {
    return ReceiptWire.Receipt.newBuilder().setJob(id.withoutChain().toString()).build();
  }

  static ReceiptWire.Receipt write(CommandId id, ReceiptWire.Write.Builder ran) {
    return ReceiptWire.Receipt.newBuilder()
        .setWrite(ran.setId(id.withoutChain().toString()))
        .build();
  }

  /** Returns a receipt's question alone. */
  static ReceiptWire.Receipt in(ReceiptWire.Receipt given) {
    ReceiptWire.Write write = given.getWrite();
    return switch (given.getQuestionCase()) {
      case VALUES ->
          given.getValues().getKeysCount() == 0
              ? ReceiptWire.Receipt.getDefaultInstance()
              : values(given.getValues().getKeysList().stream().map(KeyPath::parse).toList());
      case LISTING -> listing(Listing.decode(given.getListing()));
      case COUNT -> count(Listing.decode(given.getCount()));
      case HISTORY -> history(TrailQuery.decode(given.getHistory()));
      case JOB -> job(CommandId.parse(given.getJob()));
      case WRITE ->
          write(
              CommandId.parse(write.getId()),
              ReceiptWire.Write.newBuilder()
                  .setCommand(write.getCommand())
                  .setOutcome(write.getOutcome())
                  .addAllPath(write.getPathList()));
      case QUESTION_NOT_SET -> ReceiptWire.Receipt.getDefaultInstance();
    };
  }

  /** Whether version 1 of the format can ask it, and state its answer. */
  static boolean fitsFirstVersion(ReceiptWire.Receipt receipt) {
    return !receipt.hasAt()
        && switch (receipt.getQuestionCase()) {
          case VALUES, QUESTION_NOT_SET -> true;
          case COUNT, HISTORY, JOB -> false;
          case LISTING -> {
            Listing listing = Listing.decode(receipt.getListing());
            yield listing.equals(Listing.of(listing.key(), listing.recursive()));
          }
          case WRITE ->
              receipt.getWrite().getCommand().isEmpty()
                  || (ReceiptStatement.command(receipt.getWrite()).asRequested().rules() == Rules.V1
                      && Outcome.decode(Bytes.of(receipt.getWrite().getOutcome()))
                          .writes()
                          .isEmpty());
        };
  }
}
