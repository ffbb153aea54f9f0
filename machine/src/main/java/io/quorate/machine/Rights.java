package io.quorate.machine;

import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a signer may do. Plain text has no signer. */
final class Rights {
  private final MeteredState view;
  private final boolean open;
  private final Rules rules;
  private final @Nullable PublicKey signer;
  private final CallTerms terms;

  Rights(MeteredState view, StateWire.Chain chain, @Nullable PublicKey signer) {
    this(view, chain, signer, CallTerms.NONE);
  }

  Rights(MeteredState view, StateWire.Chain chain, @Nullable PublicKey signer, CallTerms terms) {
    this.view = view;
    this.open = chain.getOpen();
    this.rules = Rules.of(chain.getRules());
    this.signer = signer;
    this.terms = terms;
  }

  Rules rules() {
    return rules;
  }

  boolean hasAny() {
    return open
        || (signer != null
            && (isAdmin(signer)
                || view.hasAny(SystemKeys.grants(signer))
                || (rules.hasCallGrants() && view.hasAny(SystemKeys.callGrants(signer)))));
  }

  /** Refuses a write by the signer itself, by this shard's grants. */
  void checkWrite(KeyPath path) {
    checkWrite(path, null, Optional.empty());
  }

  /**
   * Refuses a write that no grant allows.
   *
   * @param code that of the function which writes, if one does
   * @param permitted who may write the key, if another shard owns it and has said so
   */
  void checkWrite(KeyPath path, @Nullable Hash code, Optional<Set<PublicKey>> permitted) {
    Predicate<PublicKey> granted =
        holder ->
            permitted.isPresent() ? permitted.get().contains(holder) : isGranted(holder, path);
    if (open || (code != null && granted.test(Deployed.holder(code)))) {
      return;
    }
    boolean confined = code != null && rules.confinesFunctions();
    if (signer == null || (confined && !terms.lends(path)) || !granted.test(signer)) {
      throw new CommandFailure(
          code == null
              ? Code.FORBIDDEN
              : confined ? Code.FORBIDDEN_TO_CODE : Code.FORBIDDEN_TO_FUNCTION,
          path);
    }
  }

  /** Returns another key's rights on the same state. */
  Rights of(PublicKey other) {
    return new Rights(
        view, StateWire.Chain.newBuilder().setOpen(open).setRules(rules.version()).build(), other);
  }

  boolean maySubmitJobs(String function) {
    return open || (signer != null && isGranted(signer, JobStatement.Submit.guardedBy(function)));
  }

  /** Refuses a call that the signer cannot make, or does not mean to. */
  void checkCall(Deployed function) {
    if (!terms.allows(function.name(), function.code())) {
      throw new CommandFailure(Code.CODE_CHANGED, function.name());
    }
    boolean allowed =
        open
            || !rules.hasCallGrants()
            || (signer != null
                && (view.hadAny(SystemKeys.grants(signer))
                    || view.find(SystemKeys.callGrant(signer, function.name())) != null
                    || isAdmin(signer)));
    if (!allowed) {
      throw new CommandFailure(Code.FORBIDDEN_TO_CALL, function.name());
    }
  }

  boolean isGranted(PublicKey holder, KeyPath path) {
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
