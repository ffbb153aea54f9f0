package io.quorate.machine;

import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a signer may do. Plain text has no signer. */
final class Rights {
  private final View view;
  private final StateWire.Chain chain;
  private final @Nullable PublicKey signer;

  Rights(View view, StateWire.Chain chain, @Nullable PublicKey signer) {
    this.view = view;
    this.chain = chain;
    this.signer = signer;
  }

  boolean hasAny() {
    return chain.getOpen()
        || (signer != null
            && (isAdmin(signer) || !view.scan(SystemKeys.grants(signer), 1).isEmpty()));
  }

  void checkWrite(KeyPath path) {
    if (chain.getOpen()) {
      return;
    }
    List<KeyPath> lineage = path.lineage();
    for (int i = lineage.size() - 1; signer != null && i >= 0; i--) {
      if (view.find(SystemKeys.grant(signer, lineage.get(i))) != null) {
        return;
      }
    }
    throw new CommandFailure(Code.FORBIDDEN, path);
  }

  /** Returns the signer, who must be an admin. */
  PublicKey admin() {
    if (signer == null || !isAdmin(signer)) {
      throw new CommandFailure(Code.NOT_ADMIN, "");
    }
    return signer;
  }

  boolean isAdmin(PublicKey key) {
    return view.find(SystemKeys.admin(key)) != null;
  }
}
