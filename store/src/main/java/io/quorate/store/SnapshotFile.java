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
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A whole state as a stream: a tag, a version, and the pages of one listing of all leaves. Each
 * page proves itself against the root.
 */
public final class SnapshotFile {
  private static final Format FORMAT = new Format("QSN", 1, "snapshot");
  private static final Ranges ALL = Ranges.of(new Range(Bytes.EMPTY, Bytes.fromHex("ff")));

  private SnapshotFile() {}

  public static void write(Trie state, OutputStream out) throws IOException {
    out.write(FORMAT.prefix().toArray());
    Ranges rest = ALL;
    while (!rest.isEmpty()) {
      QueryWire.Proof page = Recorder.prove(state, rest, true, Limits.PAGE_LEAVES);
      page.writeDelimitedTo(out);
      rest = page.getCursor().isEmpty() ? Ranges.of() : rest.from(Bytes.of(page.getCursor()));
    }
  }

  /** Checks that the stream holds the whole state with this root. */
  public static void check(InputStream in, Hash root) {
    new Reader(in, root).forEachRemaining(leaves -> {});
  }

  /**
   * Replaces all that a store holds by one version. If the stream fails its check, the store is
   * left empty.
   *
   * @param finish turns the state with this root into the one to keep
   */
  public static void load(
      InputStream in, Hash root, Store store, long height, UnaryOperator<Trie> finish) {
    store.begin(height, new Reader(in, root), finish);
  }

  private static final class Reader implements Iterator<List<Leaf>> {
    private final InputStream in;
    private final Hash root;
    private Ranges rest = ALL;

    Reader(InputStream in, Hash root) {
      this.in = in;
      this.root = root;
    }

    @Override
    public boolean hasNext() {
      return !rest.isEmpty();
    }

    @Override
    public List<Leaf> next() {
      try {
        if (rest.equals(ALL)) {
          FORMAT.open(Bytes.of(in.readNBytes(FORMAT.prefix().size())));
        }
        ProvedPage page = ProvedPage.verify(root, rest, readPage());
        rest = page.rest();
        return page.leaves().stream()
            .map(leaf -> Attachments.checked(leaf, () -> page.attachment(leaf)))
            .toList();
      } catch (IOException e) {
        throw new InputException("It cannot be read to its end: %s", e.getMessage());
      }
    }

    private QueryWire.Proof readPage() throws IOException {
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
}
