package io.quorate.node;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Succession;
import io.quorate.protocol.trie.Trie;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.store.SnapshotFile;
import io.quorate.store.Store;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Gives a store its chain's first state: the genesis's own, or one taken over from a snapshot file.
 */
final class FirstState {
  private FirstState() {}

  static void begin(Store store, Abci.InitChain request, Path snapshot) {
    var validators =
        new ValidatorSet(
            request.getValidatorsList().stream()
                .map(
                    validator ->
                        new ValidatorSet.Member(
                            PublicKey.of(validator.getKey().getEd25519()), validator.getPower()))
                .toList());
    long height = Math.max(1, request.getInitialHeight()) - 1;
    try {
      JsonNode appState = Json.parse(request.getAppState().toByteArray());
      Optional<Succession> succession = GenesisFile.succession(appState);
      if (succession.isPresent()) {
        if (succession.get().height() != height) {
          throw new InputException("Its initial_height must follow the height of its recovery.");
        }
        Roster roster = GenesisFile.roster(validators, appState);
        load(
            store,
            snapshot,
            succession.get(),
            old -> succession.get().state(old, request.getChainId(), roster));
      } else {
        Trie state = GenesisFile.parse(request.getChainId(), validators, appState).state();
        store.discardFrom(0);
        store.commit(height, state, Bytes.EMPTY);
      }
    } catch (InputException e) {
      throw new InputException("Cannot start from genesis.json. %s", e.getMessage());
    }
  }

  private static void load(
      Store store, Path snapshot, Succession from, UnaryOperator<Trie> finish) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(snapshot))) {
      SnapshotFile.load(in, from.root(), store, from.height(), finish);
    } catch (IOException e) {
      throw Disk.failed("read", snapshot, e);
    } catch (InputException | VerificationException e) {
      throw new InputException("%s is not the state that it names. %s", snapshot, e.getMessage());
    }
  }
}
