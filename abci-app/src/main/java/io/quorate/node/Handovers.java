package io.quorate.node;

import static java.util.Objects.requireNonNullElse;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.chain.NodePool;
import io.quorate.store.Store;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Keeps each handover for good, as the engine's copy is pruned with its block. Header H+1 hands
 * over if block H changed the validators.
 */
final class Handovers {
  private final Store store;
  private final LightClient light;
  private final NavigableSet<Long> awaited = new ConcurrentSkipListSet<>();

  Handovers(Store store, Trust root) {
    this.store = store;
    this.light = LightClient.from(root);
    store
        .handovers(0, Integer.MAX_VALUE)
        .forEach(
            (block, header) -> {
              if (header.isEmpty()) {
                awaited.add(block);
              }
            });
  }

  void expect(long block) {
    awaited.add(block);
  }

  /** Returns the first block whose handover only the engine has, or {@link Long#MAX_VALUE}. */
  long firstAwaited() {
    return requireNonNullElse(awaited.ceiling(0L), Long.MAX_VALUE);
  }

  /** Copies the next awaited header from the node's own engine, once that has it. */
  void fetch(NodePool engine) {
    long block = firstAwaited();
    if (block < store.newest().map(Store.Version::height).orElse(0L)) {
      store.keepHandover(
          block,
          Bytes.of(engine.ask(node -> light.authenticate(node, node.header(block + 1))).encode()));
      awaited.remove(block);
    }
  }

  /** Returns a page of the handovers from a header's height on. */
  QueryWire.Handovers from(long height) {
    var page = QueryWire.Handovers.newBuilder();
    store
        .handovers(height - 1, Limits.HANDOVERS_AT_ONCE)
        .forEach(
            (block, header) ->
                page.addHeaders(
                    header.isEmpty()
                        ? EngineWire.LightBlock.newBuilder()
                            .setSignedHeader(
                                EngineWire.SignedHeader.newBuilder()
                                    .setHeader(EngineWire.Header.newBuilder().setHeight(block + 1)))
                            .build()
                        : Messages.parse(
                            EngineWire.LightBlock.parser(), header, "stored handover")));
    return page.build();
  }
}
