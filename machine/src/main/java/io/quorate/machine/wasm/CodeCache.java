package io.quorate.machine.wasm;

import io.quorate.protocol.Hash;
import java.util.Optional;

/**
 * Keeps compiled code beyond the life of a process, by the hash of its metered module. It saves
 * time, and changes no result and no fuel.
 */
public interface CodeCache {
  CodeCache NONE =
      new CodeCache() {
        @Override
        public Optional<Compiled> find(Hash key) {
          return Optional.empty();
        }

        @Override
        public void keep(Hash key, Compiled compiled) {}
      };

  Optional<Compiled> find(Hash key);

  void keep(Hash key, Compiled compiled);
}
