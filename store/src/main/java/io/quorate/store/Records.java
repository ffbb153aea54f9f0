package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.VerificationException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps pages, leaves and attachments by their addresses. A row costs the database more than a
 * small record does, so a block's small records share rows, called packs. When their version is
 * pruned, those that are still in use get a row each, and can then be deleted one by one.
 */
final class Records {
  private static final int PACK_SLOTS = 16;
  private static final int PACKED_BYTES = 1_024;

  private final Database database;
  private volatile long packedFrom;

  Records(Database database) {
    this.database = database;
  }

  /** Spares readers the search for packs beneath this version. They must be gone already. */
  void packsBeginAt(long version) {
    packedFrom = version;
  }

  Bytes get(Address address) {
    // The pack comes first, since a record only ever moves out of it.
    Bytes record = address.version() < packedFrom ? null : packed(address);
    if (record == null) {
      record = database.get(address.row());
    }
    if (record == null) {
      throw database.damaged("nothing is at " + address + ".");
    }
    return record;
  }

  private @Nullable Bytes packed(Address address) {
    Bytes pack = database.get(packRow(address.version(), address.sequence() / PACK_SLOTS));
    if (pack == null) {
      return null;
    }
    try {
      ByteReader in = new ByteReader(pack, "pack of records");
      for (int slot = address.sequence() % PACK_SLOTS; slot > 0; slot--) {
        in.skip(in.varint(pack.size()));
      }
      Bytes record = in.sized();
      return record.isEmpty() ? null : record;
    } catch (VerificationException e) {
      throw database.damaged(String.valueOf(e.getMessage()));
    }
  }

  /** Deletes a version's packs, and hands over their records. */
  void unpack(Database.Batch batch, long version, BiConsumer<Address, Bytes> each) {
    for (int number = 0; ; number++) {
      byte[] row = packRow(version, number);
      Bytes pack = database.get(row);
      if (pack == null) {
        return;
      }
      ByteReader in = new ByteReader(pack, "pack of records");
      for (int sequence = number * PACK_SLOTS; in.hasMore(); sequence++) {
        Bytes record = in.sized();
        if (!record.isEmpty()) {
          each.accept(new Address(version, sequence), record);
        }
      }
      batch.delete(row);
    }
  }

  private static byte[] packRow(long version, int number) {
    return Table.PACKS.row(version).u32(number).toArray();
  }

  /**
   * Takes one version's records. It gives out their addresses first, and they may come in any
   * order.
   */
  static final class Appender {
    private final long version;
    private final boolean packs;
    private final List<Bytes> slots = new ArrayList<>();
    private int next;

    /** A whole state must not be packed, as one step of pruning would have to unpack all of it. */
    Appender(long version, boolean packs) {
      this.version = version;
      this.packs = packs;
    }

    Address reserve() {
      if (packs) {
        slots.add(Bytes.EMPTY);
      }
      return new Address(version, next++);
    }

    void put(Database.Batch batch, Address address, Bytes record) {
      if (packs && !record.isEmpty() && record.size() <= PACKED_BYTES) {
        slots.set(address.sequence(), record);
      } else {
        batch.put(address.row(), record.toArray());
      }
    }

    /** Writes the packs. The slot of a record that has a row of its own stays empty. */
    void finish(Database.Batch batch) {
      ByteWriter out = new ByteWriter();
      for (int first = 0; first < slots.size(); first += PACK_SLOTS) {
        out.clear();
        slots.subList(first, Math.min(first + PACK_SLOTS, slots.size())).forEach(out::sized);
        batch.put(packRow(version, first / PACK_SLOTS), out.toArray());
      }
    }
  }
}
