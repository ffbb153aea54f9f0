package io.quorate.store;

import com.google.protobuf.CodedInputStream;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A whole state as a stream: a tag, a version, and the pages of one listing of all leaves. Each
 * page proves itself against the root.
 */
public final class SnapshotFile {
  private static final Format FORMAT = new Format("QSN", 1, "snapshot");
  public static final Range ALL = new Range(Bytes.EMPTY, Bytes.fromHex("ff"));

  private SnapshotFile() {}

  public static void write(Trie state, OutputStream out) throws IOException {
    out.write(FORMAT.prefix().toArray());
    writePages(state, ALL, out);
  }

  /** Writes the pages of a part of a state. */
  public static void writePages(Trie state, Range part, OutputStream out) throws IOException {
    Ranges rest = Ranges.of(part);
    while (!rest.isEmpty()) {
      QueryWire.Proof page = Recorder.prove(state, rest, true, Limits.PAGE_LEAVES);
      page.writeDelimitedTo(out);
      rest = page.getCursor().isEmpty() ? Ranges.of() : rest.from(Bytes.of(page.getCursor()));
    }
  }

  /** Checks that the stream holds the whole state with this root. */
  public static void check(InputStream in, Hash root) {
    read(in, root, leaves -> {});
  }

  /**
   * Replaces all that a store holds by one version. If the stream fails its check, the store is
   * left empty.
   *
   * @param finish turns the state with this root into the one to keep
   */
  public static void load(
      InputStream in, Hash root, Store store, long height, UnaryOperator<Trie> finish) {
    Loader loader = new Loader(store, height);
    read(in, root, loader::add);
    loader.publish(finish.apply(loader.state()), Map.of());
  }

  /** Hands over the leaves of each page of a part, once that page has proved itself. */
  public static void readPages(InputStream in, Hash root, Range part, Consumer<List<Leaf>> each)
      throws IOException {
    Ranges rest = Ranges.of(part);
    while (!rest.isEmpty()) {
      ProvedPage page = ProvedPage.verify(root, rest, readPage(in));
      rest = page.rest();
      each.accept(
          page.leaves().stream()
              .map(leaf -> Attachments.checked(leaf, () -> page.attachment(leaf)))
              .toList());
    }
  }

  private static void read(InputStream in, Hash root, Consumer<List<Leaf>> each) {
    try {
      FORMAT.open(Bytes.of(in.readNBytes(FORMAT.prefix().size())));
      readPages(in, root, ALL, each);
    } catch (IOException e) {
      throw new InputException("It cannot be read to its end: %s", e.getMessage());
    }
  }

  private static QueryWire.Proof readPage(InputStream in) throws IOException {
    int first = in.read();
    if (first < 0) {
      throw new InputException("It ends before the state does.");
    }
    long size = Integer.toUnsignedLong(CodedInputStream.readRawVarint32(first, in));
    Limits.check("A page", size, "bytes", Limits.REPLY_BYTES);
    byte[] page = in.readNBytes((int) size);
    if (page.length < size) {
      throw new InputException("It ends inside a page.");
    }
    return QueryWire.Proof.parseFrom(page);
  }
}
