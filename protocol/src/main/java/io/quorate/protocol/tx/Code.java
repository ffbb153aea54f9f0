package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.Integers;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Why a transaction did not run, or a command failed. The numbers are part of consensus; the words
 * are not.
 */
public enum Code {
  MALFORMED(1, "The transaction is malformed."),
  UNSIGNED(
      2,
      "This chain is closed, so it takes only signed writes. Send this one with the quorate command"
          + " or the library."),
  WRONG_CHAIN(3, "The write was signed for another chain."),
  BAD_SIGNATURE(4, "The envelope's signature is not valid."),
  EXPIRED(5, "The envelope has expired. Check the sender's clock."),
  REPEATED(6, "The envelope has run before."),
  BLOCK_FULL(7, "The block's transactions declare more fuel than a block may."),
  TOO_LONG_LIVED(
      8, "The envelope expires more than %2$d seconds from now. Check the sender's clock."),
  NO_RIGHTS(
      9,
      "The key %1$s is no admin, and has no rights on this closed chain. An admin can give some:"
          + " quorate grant %1$s PREFIX"),

  NEEDS_STEPS(10, "The envelope holds keys of other shards, so it runs only with their proofs."),
  NOTHING_TO_DO(11, "The step is done already, or is not due."),
  FORBIDDEN(
      20,
      "The signer has no grant on %1$s or above it. An admin can give one with 'quorate grant'."),
  NOT_ADMIN(21, "Only an admin may do that."),
  NO_SUCH_GRANT(22, "That key has no grant on exactly %1$s, so nothing was revoked."),
  OUT_OF_FUEL(23, "The command needs more than its %2$,d fuel."),
  UNKNOWN_OPERATION(
      24,
      "There is no operation or function named %1$s. 'quorate fn ls' lists the functions. "
          + Language.HOW_TO_QUOTE),
  WRONG_ARGUMENT_COUNT(25, "%1$s takes exactly %2$d argument(s)."),
  KEY_NEEDED(26, "%1$s needs a key as its argument, not a value or a call."),
  ABSENT(27, "%1$s has no value."),
  NOT_AN_INTEGER(28, "%1$s needs integers, and its argument %2$d is not one."),
  TOO_MANY_DIGITS(29, "%1$s met an integer of more than %2$,d digits, which is the limit."),
  NON_INTEGERS_BENEATH(
      30, "hiersum needs integers, but %2$,d value(s) at or beneath %1$s are not."),
  NEGATIVE(31, "%1$s is not defined for a negative number."),
  TOO_FEW_ARGUMENTS(32, "%1$s takes %2$d or more arguments."),
  GUARD_NOT_INTEGER(33, "A condition compares %1$s as an integer, and its value is not one."),
  REQUEST_ID_TAKEN(
      34, "The request id %1$s was used at height %2$d for another command. Choose a new one."),
  ALREADY_MEMBER(35, "There is already %1$s."),
  NOT_A_MEMBER(36, "There is no %1$s."),
  LAST_VALIDATOR(37, "That would leave the chain without a validator. Add another first."),
  TOO_FEW_ADMINS(
      38,
      "That would leave %1$s admin(s), and a threshold of %2$d. Add an admin, or keep the threshold"
          + " lower."),
  TOO_MANY_VALIDATORS(39, "The chain has %2$,d validators, which is the limit."),
  KEY_HAS_NAME(40, "That key was the validator %1$s, and can return only under that name."),
  NOT_APPROVED(41, "The signer has not approved that change, or it is no longer pending."),
  BAD_MODULE(42, "The module cannot be deployed: %1$s. docs/functions.md says how to build one."),
  BUILT_IN_NAME(43, "%1$s is a built-in operation. Choose another name."),
  NO_SUCH_FUNCTION(
      44, "No function is deployed under the name %1$s. 'quorate fn ls' lists those that are."),
  FUNCTION_FAILED(45, "The function failed with the message: %1$s"),
  TRAPPED(46, "The function was stopped: %1$s."),
  FORBIDDEN_TO_FUNCTION(
      47,
      "Neither the signer nor the function's code has a grant on %1$s or above it. An admin can"
          + " give one with 'quorate grant'."),
  ELSEWHERE(48, "%1$s belongs to another shard."),
  LOCKED(49, "%1$s is locked by a write across shards, or by a move. Try again."),
  BAD_EVIDENCE(50, "The proof of another shard's state breaks the rule %1$s."),
  TOO_MUCH_ACROSS(
      51,
      "The command reads or writes more than %2$,d bytes of other shards, which is the limit. Split"
          + " it."),
  HAS_EFFECTS(
      52,
      "The call ran on a shard that does not own its keys, so it cannot write, and it wrote to"
          + " %1$s."),
  NO_SUCH_SHARD(53, "There is no other shard %2$d to move it to, or to trust."),
  CODE_CHANGED(
      54,
      "The name %1$s stands for other code than the caller meant. Look at it with 'quorate fn show"
          + " %1$s', and if you trust it, run 'quorate fn accept %1$s HASH'."),
  FORBIDDEN_TO_CODE(
      55,
      "The function may not write %1$s. It needs a grant to its code, or else the caller needs one"
          + " and must lend it: with --lend PREFIX, or with 'lend' in a program's request."),
  FORBIDDEN_TO_CALL(
      56,
      "The signer may not call %1$s. An admin can allow that: quorate grant PUBKEY --call %1$s"),
  FORBIDDEN_TO_LOCK(
      57,
      "A command across shards locks %1$s, even to read it, and on the shard that owns that key"
          + " neither the signer nor a function that it calls has a grant on it. An admin can give"
          + " one with 'quorate grant'."),
  NO_SUCH_CALL_GRANT(58, "That key has no grant to call %1$s, so nothing was revoked."),
  EXITED(59, "The program exited with code %2$d."),
  JOBS_ONLY(
      60,
      "%1$s is too large to run inside a transaction. Run it as a job: quorate job run"
          + " '%1$s(...)'"),
  UPLOAD_INCOMPLETE(
      61,
      "The uploaded parts of %1$s do not make up the module, as when two people deploy one name at"
          + " once. Deploy it again."),
  FORBIDDEN_JOB(
      62,
      "The signer may not submit jobs of %1$s. An admin can allow that: quorate grant PUBKEY"
          + " job/%1$s"),
  TOO_MANY_JOBS(
      63,
      "%1$s has %2$d jobs pending, which is the limit. Wait until one has ended, or cancel one."),
  NO_SUCH_JOB(64, "There is no job %1$s."),
  JOB_OVER(65, "The job has ended already. It is %1$s."),
  NOT_SUBMITTER(66, "Only a job's submitter or an admin may cancel it."),
  BAD_VOTE(67, "The vote is not signed by a validator."),
  JOB_OUT_OF_FUEL(
      68,
      "The job used up its %2$,d fuel. If it is meant to take longer, submit it again with more"
          + " --fuel."),
  JOB_READS_TOO_MUCH(
      69, "The job reads more than fits %2$,d bytes of proof, which is the limit. Split it."),
  JOB_CANCELLED(70, "The job was cancelled."),
  JOB_EXPIRED(
      71,
      "The job expired: by its deadline, more than 2/3 of the validators had not agreed on an"
          + " outcome."),
  SECOND_JOB(72, "A command can submit only one job.");

  private final int number;
  private final String wording;

  Code(int number, String wording) {
    this.number = number;
    this.wording = wording;
  }

  public int number() {
    return number;
  }

  public static Optional<Code> of(int number) {
    return Stream.of(values()).filter(code -> code.number == number).findAny();
  }

  String describe(String subject, long detail) {
    String hint =
        this == OUT_OF_FUEL
            ? (detail < Limits.TRANSACTION_FUEL
                ? " Raise it with --fuel, or split the work."
                : " That is the most there is, so split the work, or run it as a job.")
            : this == ABSENT && Integers.isInteger(Bytes.utf8(subject))
                ? " It was read as a key. As a number it needs quotes: \"" + subject + "\"."
                : this == EXITED && !subject.isEmpty()
                    ? " Its standard error began: " + Printable.of(subject.stripTrailing())
                    : ""; // These subjects are the machine's own phrases. All others are users'
    // text.
    boolean phrase =
        this == ALREADY_MEMBER
            || this == NOT_A_MEMBER
            || this == BAD_MODULE
            || this == TRAPPED
            || this == TOO_MANY_JOBS;
    return String.format(
            Locale.ROOT, wording, phrase ? Printable.of(subject) : Printable.word(subject), detail)
        + hint;
  }
}
