package io.quorate.protocol.dispute;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.wire.DisputeWire;
import java.io.IOException;
import java.io.OutputStream;

/** Evidence as it is sent and kept: a tag, a version and the message. */
public final class EvidenceCodec {
  private static final Format FORMAT = new Format("QEV", 1, "report");

  /** A block of 4 MiB holds fewer transactions, and its fuel pays for fewer long values. */
  private static final int MOST_PARTS = 3_000_000;

  private static final int SIGNED_BYTES = 8_000_000;

  private EvidenceCodec() {}

  public static Bytes encode(DisputeWire.Evidence evidence) {
    return FORMAT.prefix().append(Bytes.of(evidence));
  }

  /** As {@link #encode}, without a copy in memory. */
  public static void write(DisputeWire.Evidence evidence, OutputStream out) throws IOException {
    out.write(FORMAT.prefix().toArray());
    evidence.writeTo(out);
  }

  /** Parses anyone's bytes, or throws {@link InputException}. */
  public static DisputeWire.Evidence decode(Bytes bytes) {
    Limits.check("The report", bytes.size(), "bytes", Limits.EVIDENCE_BYTES);
    ByteString body = FORMAT.open(bytes);
    try {
      measure(body.newCodedInput());
      return DisputeWire.Evidence.parseFrom(body);
    } catch (IOException e) {
      throw new InputException("The report is malformed: %s", e.getMessage());
    }
  }

  /** Two bytes can become an object of fifty, so the parts are counted before any is made. */
  private static void measure(CodedInputStream in) throws IOException {
    long parts = 0;
    long signedBytes = 0;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int field = com.google.protobuf.WireFormat.getTagFieldNumber(tag);
      int start = in.getTotalBytesRead();
      if (field == DisputeWire.Evidence.READ_PROOF_FIELD_NUMBER
          || field == DisputeWire.Evidence.STATES_FIELD_NUMBER
          || field == DisputeWire.Evidence.JOB_READ_PROOF_FIELD_NUMBER) {
        int outer = in.pushLimit(in.readRawVarint32());
        for (int inner = in.readTag(); inner != 0; inner = in.readTag()) {
          in.skipField(inner);
          parts++;
        }
        in.popLimit(outer);
      } else {
        in.skipField(tag);
        signedBytes +=
            field == DisputeWire.Evidence.TRANSACTIONS_FIELD_NUMBER
                ? 0
                : in.getTotalBytesRead() - start + 1;
      }
      Limits.check("The report", ++parts, "parts", MOST_PARTS);
      Limits.check(
          "The report", signedBytes, "bytes of headers, votes, claims and alarms", SIGNED_BYTES);
    }
  }
}
