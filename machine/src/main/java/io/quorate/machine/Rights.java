package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.CommandCodec;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a signer may do, and the admin statements that change it. Plain text has no signer. */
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

  /**
   * Counts the signer's approval, applies the statement if that is enough, and returns how many are
   * missing.
   */
  long approve(Statement.Admin statement) {
    if (signer == null || !isAdmin(signer)) {
      throw new CommandFailure(Code.NOT_ADMIN, "");
    }
    if (statement instanceof Statement.Revoke revoke
        && view.find(SystemKeys.grant(revoke.holder(), revoke.prefix())) == null) {
      throw new CommandFailure(Code.NO_SUCH_GRANT, revoke.prefix());
    }
    Hash subject = Hash.of(Bytes.of(CommandCodec.encode(statement)));
    mark(SystemKeys.approval(subject, signer));
    List<Leaf> approvals = view.scan(SystemKeys.approvals(subject), Long.MAX_VALUE);
    if (approvals.size() < chain.getThreshold()) {
      return (long) chain.getThreshold() - approvals.size();
    }
    approvals.forEach(approval -> view.delete(approval.key()));
    if (statement instanceof Statement.Grant grant) {
      mark(SystemKeys.grant(grant.holder(), grant.prefix()));
    } else if (statement instanceof Statement.Revoke revoke) {
      view.delete(SystemKeys.grant(revoke.holder(), revoke.prefix()));
    }
    return 0;
  }

  private boolean isAdmin(PublicKey key) {
    return view.find(SystemKeys.admin(key)) != null;
  }

  private void mark(Bytes key) {
    if (view.find(key) == null) {
      view.put(new Leaf(key, SystemKeys.PRESENT));
    }
  }
}
