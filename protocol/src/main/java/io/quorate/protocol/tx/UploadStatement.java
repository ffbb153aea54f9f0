package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.wire.TxWire;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A step in the deployment of a module that is too large for one transaction. Such a module can
 * only run as a job.
 */
public sealed interface UploadStatement extends Statement {
  @Override
  default Rules rules() {
    return Rules.V2;
  }

  @Override
  default boolean isForEveryShard() {
    return true;
  }

  /** Stores a part of the module that a name is to stand for. */
  record Part(String name, int index, Bytes content) implements UploadStatement {
    public Part {
      Expression.Call.checkName(name);
      Limits.check("The part", content.size(), "bytes", Limits.UPLOAD_PART_BYTES);
      Limits.check(
          "The upload",
          Integer.toUnsignedLong(index) + 1,
          "parts",
          Limits.JOB_MODULE_BYTES / Limits.UPLOAD_PART_BYTES);
    }

    public static List<Part> of(String name, Bytes module) {
      return IntStream.iterate(
              0, from -> from < module.size(), from -> from + Limits.UPLOAD_PART_BYTES)
          .mapToObj(
              from ->
                  new Part(
                      name,
                      from / Limits.UPLOAD_PART_BYTES,
                      module.slice(from, Math.min(module.size(), from + Limits.UPLOAD_PART_BYTES))))
          .toList();
    }

    @Override
    public String toString() {
      return "fn upload " + name + " " + index + " sha256:" + Hash.of(content);
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.uploadPart(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setUploadPart(
              TxWire.UploadPart.newBuilder()
                  .setName(name)
                  .setIndex(index)
                  .setContent(content.toByteString()))
          .build();
    }
  }

  /**
   * Makes a name stand for the module that its parts make up, or that is stored already. It yields
   * the module's hash.
   */
  record Finish(String name, Hash code, int size) implements UploadStatement {
    public Finish {
      Expression.Call.checkName(name);
      Limits.check("The module", Integer.toUnsignedLong(size), "bytes", Limits.JOB_MODULE_BYTES);
    }

    @Override
    public String toString() {
      return "fn deploy " + name + " sha256:" + code;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.deployUploaded(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setDeployUploaded(
              TxWire.DeployUploaded.newBuilder()
                  .setName(name)
                  .setCode(code.toByteString())
                  .setSize(size))
          .build();
    }

    @Override
    public Optional<Outcome.Called> deployment() {
      return Optional.of(new Outcome.Called(name, code));
    }
  }
}
