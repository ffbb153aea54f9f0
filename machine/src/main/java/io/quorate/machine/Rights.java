package io.quorate.machine;

import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a signer may do. Plain text has no signer. */
final class Rights {
  private final MeteredState view;
  private final StateWire.Chain chain;
  private final @Nullable PublicKey signer;

  Rights(MeteredState view, StateWire.Chain chain, @Nullable PublicKey signer) {
    this.view = view;
    this.chain = chain;
    this.signer = signer;
  }

  boolean hasAny() {
    return chain.getOpen()
        || (signer != null
            && (isAdmin(signer) || !view.scan(SystemKeys.grants(signer), 1).isEmpty()));
  }

  /**
   * A write from inside a function may also rest on a grant to its code, which the state holds as
   * it does one to a key.
   */
  void checkWrite(KeyPath path, @Nullable Hash code) {
    if (!chain.getOpen()
        && !(code != null && isGranted(new PublicKey(code.bytes()), path))
        && !(signer != null && isGranted(signer, path))) {
      throw new CommandFailure(code == null ? Code.FORBIDDEN : Code.FORBIDDEN_TO_FUNCTION, path);
    }
  }

  private boolean isGranted(PublicKey holder, KeyPath path) {
    List<KeyPath> lineage = path.lineage();
    for (int i = lineage.size() - 1; i >= 0; i--) {
      if (view.find(SystemKeys.grant(holder, lineage.get(i))) != null) {
        return true;
      }
    }
    return false;
  }

  @Nullable PublicKey signer() {
    return signer;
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
