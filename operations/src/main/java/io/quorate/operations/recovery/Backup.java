package io.quorate.operations.recovery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.node.Checkpoint;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Succession;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Document;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.store.Inspection;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import io.quorate.store.StoreException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * A zip file with a node's blocks, store and configs. It never has the validator's key, nor what
 * that key has signed.
 */
public record Backup(Path file) {
  private static final EvidenceFile.Form FORM = new EvidenceFile.Form("backup", 1);
  private static final String LABEL = "backup.json";
  private static final List<String> CONFIGS =
      List.of(
          "config/genesis.json",
          "config/config.toml",
          "config/node_key.json",
          "config/state.snapshot",
          "config/quorate.json");
  private static final Pattern DATA =
      Pattern.compile(
          "data/[a-z]+\\.db/(CURRENT|(MANIFEST|OPTIONS)-[0-9]+|[0-9]+\\.(log|ldb|sst))");

  /** Returns the height that the backup has. The node may be running. */
  public long write(NodeHome node) {
    if (file.toFile().length() > 0) {
      throw new InputException(
          "%s is there already. Choose another name, so that a failed backup cannot cost you a good"
              + " one.",
          file);
    }
    if (!Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
      throw new InputException("There is no folder for %s. Is its disk mounted?", file);
    }
    OutputFile.check(file);
    String chainId = GenesisFile.trust(node.genesis()).chainId();
    AtomicLong height = new AtomicLong();
    new Checkpoint(node.store())
        .lend(
            data -> {
              ObjectNode label =
                  Json.object()
                      .put("format", "quorate-" + FORM.name())
                      .put("version", FORM.version())
                      .put("chain", chainId);
              try (Store store = Store.open(data.resolve(node.store().getFileName()))) {
                Store.Version newest =
                    store
                        .newest()
                        .filter(version -> store.note(version.height()).isPresent())
                        .orElseThrow(
                            () ->
                                new InputException(
                                    "The node in %s has run no block yet.", node.folder()));
                height.set(newest.height());
                label.put("height", newest.height()).put("root", newest.state().hash().toString());
              }
              // A backup of a damaged store would be worse than none.
              var unused = inspect(data.resolve(node.store().getFileName()), node.genesis());
              OutputFile.write(file, out -> zip(label, node, data, out));
            });
    return height.get();
  }

  /** Returns the handovers that a store has whole. */
  static List<EngineWire.LightBlock> handovers(Store store) {
    return store.handovers(0, Integer.MAX_VALUE).values().stream()
        .filter(header -> !header.isEmpty())
        .map(header -> Messages.parse(EngineWire.LightBlock.parser(), header, "stored handover"))
        .toList();
  }

  /** Hashes a store again, and checks that it is of a genesis's chain. */
  public static Inspection inspect(Path storeFolder, Path genesis) {
    try (Store store = Store.open(storeFolder)) {
      Inspection found = Inspection.of(store);
      Trust trust = GenesisFile.trust(genesis);
      String chainId = SystemRecords.chainOf(store.newest().orElseThrow().state()).getChainId();
      if (!chainId.equals(trust.chainId())) {
        throw new InputException(
            "The store is of the chain %s, but genesis.json is of %s.",
            Printable.brief(chainId), Printable.brief(trust.chainId()));
      }
      var unused = trust.through(handovers(store), Long.MAX_VALUE, handover -> {});
      return found;
    }
  }

  /** Unpacks the backup as a node's folder without a key, and checks all of it. */
  Inspection unpack(NodeHome scratch) {
    JsonNode label = label();
    Disk.delete(scratch.folder());
    try (ZipInputStream zip =
        new ZipInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (CONFIGS.contains(entry.getName()) || DATA.matcher(entry.getName()).matches()) {
          Disk.write(scratch.folder().resolve(entry.getName()), zip::transferTo);
        } else if (!entry.getName().equals(LABEL)) {
          throw new InputException(
              "It has %s, which no backup has.", Printable.brief(entry.getName()));
        }
      }
      Inspection found = inspect(scratch.store(), scratch.genesis());
      if (found.height() != Json.number(label, "height")
          || !found.root().toString().equals(Json.text(label, "root"))) {
        throw new InputException("Its store is not the one that its label names.");
      }
      return found;
    } catch (StoreException e) {
      throw new InputException(
          "Cannot unpack the backup %s, and nothing was changed. %s",
          file, String.valueOf(e.getMessage()).replaceFirst(" Mend it .*", " Try another backup."));
    } catch (IOException | InputException e) {
      throw new InputException(
          "Cannot unpack the backup %s, and nothing was changed. %s", file, e.getMessage());
    }
  }

  /** Writes the newest state as a snapshot file, for a chain that takes over from it. */
  public Succession writeState(Path snapshot) {
    NodeHome scratch = new NodeHome(snapshot.resolveSibling("unpacked"));
    try {
      Inspection found = unpack(scratch);
      try (Store store = Store.open(scratch.store())) {
        Disk.write(
            snapshot, out -> SnapshotFile.write(store.toScan(found.height()).orElseThrow(), out));
      }
      return new Succession(
          GenesisFile.trust(scratch.genesis()).chainId(),
          found.height(),
          found.root(),
          Document.read(file).hash());
    } finally {
      Disk.delete(scratch.folder());
    }
  }

  /** The zip's directory comes last, so a file that was cut short fails here. */
  private JsonNode label() {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      ZipEntry entry = zip.getEntry(LABEL);
      JsonNode label =
          entry == null ? Json.object() : Json.parse(zip.getInputStream(entry).readNBytes(10_000));
      if (!FORM.isOf(label)) {
        throw new InputException("It is not what 'quorate node backup' writes.");
      }
      Json.checkVersion(label, FORM.version());
      return label;
    } catch (ZipException | InputException e) {
      throw new InputException("%s is not a whole backup. %s", file, e.getMessage());
    } catch (IOException e) {
      throw Disk.failed("read", file, e);
    }
  }

  private static void zip(JsonNode label, NodeHome node, Path data, OutputStream out)
      throws IOException {
    Map<String, Path> files = new TreeMap<>();
    CONFIGS.forEach(name -> files.put(name, node.folder().resolve(name)));
    for (String database : Disk.names(data, "")) {
      Disk.names(data.resolve(database), "")
          .forEach(
              name ->
                  files.put("data/" + database + "/" + name, data.resolve(database).resolve(name)));
    }
    ZipOutputStream zip = new ZipOutputStream(out);
    zip.setLevel(Deflater.BEST_SPEED);
    zip.putNextEntry(new ZipEntry(LABEL));
    Json.write(label, zip);
    for (Map.Entry<String, Path> entry : files.entrySet()) {
      if (DATA.matcher(entry.getKey()).matches()
          || (CONFIGS.contains(entry.getKey()) && Files.exists(entry.getValue()))) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        Files.copy(entry.getValue(), zip);
      }
    }
    zip.finish();
  }
}
