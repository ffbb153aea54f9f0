package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.UnsafeByteOperations;
import io.quorate.machine.wasm.CodeCache;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rules;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Blobs;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.JobRecord;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.JobVote;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.protocol.tx.UploadStatement;
import io.quorate.protocol.wire.StateWire;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A job's life on the chain. The test runs each job itself, and votes for the validators. */
class JobsTest {
  private static final List<SigningKey> VALIDATORS =
      Stream.of("a", "b", "c", "d").map(TestChain::key).toList();
  private static final SigningKey ALICE = TestChain.key("alice");

  private final TestChain chain = new TestChain(genesis());
  private final Map<Long, Trie> states = new HashMap<>();

  private static Genesis genesis() {
    var validators =
        new ValidatorSet(
            VALIDATORS.stream().map(key -> new ValidatorSet.Member(key.publicKey(), 10)).toList());
    return new Genesis(
        "chain",
        new Roster(validators, Map.of()),
        false,
        List.of(ADMIN.publicKey()),
        1,
        List.of(new Statement.Grant(ADMIN.publicKey(), KeyPath.ROOT)));
  }

  @BeforeEach
  void deploy() {
    assertThat(tell(ADMIN, new Statement.Deploy("echo", TestModule.echo(1).bytes()))).hasSize(64);
    chain.tell("in=first");
  }

  @Test
  void aQuorumOfEqualVotesStoresTheResultOfTheStateBeforeTheJob() {
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    chain.tell("in=second");
    JobOutcome outcome = outcomeOf(job);
    JobOutcome wrong =
        new JobOutcome(null, Bytes.utf8("second"), outcome.fuel(), outcome.arguments());
    assertThat(
            List.of(
                vote(0, job, outcome),
                vote(0, job, outcome),
                vote(1, job, wrong),
                vote(1, job, outcome),
                vote(2, job, outcome)))
        .containsOnly("pending");
    assertThat(chain.values()).doesNotContainKey("out");
    assertThat(vote(3, job, outcome)).isEqualTo("done");
    assertThat(chain.values()).containsEntry("out", "first");
    assertThat(outcome.arguments()).containsExactly(Hash.of(Bytes.utf8("first")));
    assertThat(chain.state.scan(Range.under(SystemKeys.JOB_QUEUE))).isEmpty();
  }

  @Test
  void theResultIsWrittenInItsSubmittersName() {
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    Bytes[] votes =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    chain
                        .envelope(
                            VALIDATORS.get(i),
                            TestChain.command(voting(VALIDATORS.get(i), job, outcomeOf(job), true)))
                        .encode())
            .toArray(Bytes[]::new);
    List<Leaf> changes =
        Machine.execute(chain.state, new Block(chain.height + 1, chain.time, List.of(votes)))
            .changes();
    assertThat(changes)
        .map(leaf -> Messages.parse(StateWire.Change.parser(), leaf.record(), "change"))
        .singleElement()
        .extracting(
            change -> List.of(Bytes.of(change.getSigner()), Bytes.of(change.getTransaction())))
        .isEqualTo(List.of(ADMIN.publicKey().bytes(), job.id().envelope().bytes()));
  }

  @Test
  void theLargestOutcomeTravelsOnce() {
    chain.tell(
        ADMIN,
        Command.of(
                new Statement.Put(
                    KeyPath.parse("in"),
                    new Expression.Literal(Bytes.utf8("x".repeat(Limits.VALUE_BYTES)))))
            .withFuel(5_000_000));
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    JobOutcome outcome = outcomeOf(job);
    assertThat(VALIDATORS.stream().map(key -> tell(key, voting(key, job, outcome, false))))
        .containsOnly("pending");
    assertThat(vote(0, job, outcome)).isEqualTo("done");
    assertThat(chain.values().get("out")).hasSize(Limits.VALUE_BYTES);
  }

  @Test
  void onlyThoseWhoAreValidatorsNowCount() {
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    JobOutcome outcome = outcomeOf(job);
    assertThat(tell(ALICE, voting(ALICE, job, outcome, true))).isEqualTo("BAD_VOTE");
    JobVote forged =
        new JobVote(
            VALIDATORS.get(3).publicKey(),
            job.number(),
            job.digest(),
            outcome.summary(),
            JobVote.sign(job.number(), job.digest(), outcome.summary(), ALICE).signature());
    assertThat(tell(ALICE, new JobStatement.Vote(forged, Optional.of(outcome))))
        .isEqualTo("BAD_VOTE");
    assertThat(
            tell(
                ALICE,
                new JobStatement.Vote(
                    JobVote.sign(job.number(), job.call(), outcome.summary(), VALIDATORS.get(3)),
                    Optional.of(outcome))))
        .isEqualTo("NO_SUCH_JOB");
    vote(0, job, outcome);
    vote(1, job, outcome);
    tell(ADMIN, new Statement.RemoveValidator(VALIDATORS.get(0).publicKey()));
    tell(ADMIN, new Statement.AddValidator(ALICE.publicKey(), "alice", 10));
    assertThat(vote(2, job, outcome)).isEqualTo("pending");
    assertThat(tell(ALICE, voting(ALICE, job, outcome, true))).isEqualTo("done");
  }

  @Test
  void aLateVoteIsKeptForAWhileAndChangesNothing() {
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    JobDefinition other = submit(ADMIN, "echo(in)", "out");
    Stream.of(job, other).forEach(this::settle);
    JobOutcome wrong = new JobOutcome(null, Bytes.EMPTY, 1, List.of());
    assertThat(vote(3, job, wrong)).isEqualTo("done");
    chain.time = chain.time.plusSeconds(Limits.LATE_VOTE_SECONDS);
    vote(3, other, wrong);
    assertThat(chain.state.scan(SystemKeys.jobVotes(job.number()))).hasSize(4);
    assertThat(chain.state.scan(SystemKeys.jobVotes(other.number()))).hasSize(3);
    assertThat(chain.values()).containsEntry("out", "first");
  }

  @Test
  void submittingNeedsARightAndStoringAnother() {
    tell(ADMIN, new Statement.Grant(ALICE.publicKey(), KeyPath.parse("own")));
    assertThat(tell(ALICE, submission("echo(in)", "own/a"))).isEqualTo("FORBIDDEN_JOB");
    tell(ADMIN, new Statement.Grant(ALICE.publicKey(), KeyPath.parse("job/echo")));
    assertThat(
            Stream.of(submission("echo(in)", "out"), submission("echo(none)", "own/a"))
                .map(step -> tell(ALICE, step)))
        .containsExactly("FORBIDDEN", "ABSENT");
    assertThat(tell(ADMIN, submission("other()", "out"))).isEqualTo("NO_SUCH_FUNCTION");
    assertThat(
            chain.tell(
                ADMIN, TestChain.command(submission("echo(in)", "a"), submission("echo(in)", "b"))))
        .isEqualTo("SECOND_JOB");
    assertThat(
            chain.tell(
                ADMIN,
                TestChain.command(submission("echo(in)", "a"))
                    .withTerms(CallTerms.NONE.meaning("echo", Hash.of(Bytes.EMPTY)))))
        .isEqualTo("CODE_CHANGED");

    JobDefinition job = submit(ALICE, "echo(in)", "own/a");
    tell(ADMIN, new Statement.Revoke(ALICE.publicKey(), KeyPath.parse("own")));
    assertThat(settle(job)).isEqualTo("done");
    assertThat(chain.values()).doesNotContainKey("own/a");
    assertThat(record(job).unwritten()).hasValue(Failure.of(Code.FORBIDDEN, "own/a", 0));
  }

  @Test
  void aValidatorIsAdmittedToVoteAndForNothingElse() {
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    Statement vote = voting(VALIDATORS.get(0), job, outcomeOf(job), true);
    BiFunction<SigningKey, Command, Integer> code =
        (key, command) ->
            Admission.check(
                    chain.state,
                    chain.envelope(key, command).encode(),
                    chain.time,
                    Decoder.FORGETFUL)
                .code();
    assertThat(code.apply(VALIDATORS.get(0), TestChain.command(vote))).isZero();
    assertThat(
            List.of(
                code.apply(ALICE, TestChain.command(vote)),
                code.apply(
                    VALIDATORS.get(0), TestChain.command(vote, Language.statement("get(in)")))))
        .containsOnly(Code.NO_RIGHTS.number());
  }

  @Test
  void aJobEndsOnceByItsSubmitterAnAdminOrItsDeadline() {
    tell(ADMIN, new Statement.Grant(ALICE.publicKey(), KeyPath.ROOT));
    List<JobDefinition> jobs =
        Stream.of(ALICE, ALICE, ADMIN, ADMIN).map(key -> submit(key, "echo(in)", "out")).toList();
    List<Statement> cancel =
        jobs.stream().<Statement>map(job -> new JobStatement.Cancel(job.id())).toList();
    assertThat(
            List.of(
                tell(ALICE, cancel.get(0)),
                tell(ADMIN, cancel.get(1)),
                tell(ALICE, cancel.get(0)),
                tell(ALICE, cancel.get(2))))
        .containsExactly("cancelled", "cancelled", "JOB_OVER", "NOT_SUBMITTER");
    assertThat(settle(jobs.get(0))).isEqualTo("cancelled");
    chain.time = jobs.get(3).deadline();
    assertThat(List.of(tell(ALICE, cancel.get(2)), settle(jobs.get(3)))).containsOnly("expired");
    assertThat(chain.values()).doesNotContainKey("out");
  }

  @Test
  void theQueueIsBoundedForEachSignerAndInAll() {
    int signers = Limits.PENDING_JOBS / Limits.PENDING_JOBS_OF_SIGNER;
    for (int i = 0; i <= signers; i++) {
      SigningKey key = TestChain.key("signer" + i);
      tell(ADMIN, new Statement.Grant(key.publicKey(), KeyPath.ROOT));
      Envelope many =
          chain.envelope(
              key,
              Collections.nCopies(
                      Limits.PENDING_JOBS_OF_SIGNER + 1,
                      TestChain.command(submission("echo(in)", "out")))
                  .toArray(Command[]::new));
      chain.block(many.encode());
      assertThat(
              chain.outcomes(many).stream()
                  .map(Outcome::failure)
                  .filter(Objects::nonNull)
                  .map(Failure::subject))
          .containsExactlyElementsOf(
              i < signers
                  ? List.of("The signer")
                  : Collections.nCopies(Limits.PENDING_JOBS_OF_SIGNER + 1, "The chain"));
    }
  }

  @Test
  void anOldJobGoesWithAllItsLeavesOnceEnoughFollowIt() {
    JobDefinition old = submit(ADMIN, "echo(in)", "out");
    settle(old);
    chain.state =
        chain.state.with(
            List.of(
                new Leaf(SystemKeys.LAST_JOB, new ByteWriter().u64(Limits.JOBS_KEPT).toBytes())),
            List.of());
    submit(ADMIN, "echo(in)", "out");
    assertThat(JobRecord.in(chain.state, old.number()))
        .as("within a day of its deadline")
        .isPresent();
    chain.time = old.deadline().plus(Duration.ofDays(1));
    submit(ADMIN, "echo(in)", "out");
    assertThat(
            Stream.of(
                    SystemKeys.job(1),
                    SystemKeys.jobId(old.id()),
                    SystemKeys.jobCall(1),
                    SystemKeys.jobOutcome(1))
                .map(chain.state::find))
        .containsOnlyNulls();
    assertThat(chain.state.scan(SystemKeys.jobVotes(1))).isEmpty();
  }

  @Test
  void aJobCanUseMoreFuelThan32BitsHoldAndNoMoreThanItWasGiven() {
    tell(
        ADMIN,
        new Statement.Deploy(
            "long",
            TestModule.command(
                    "loop > i32.const 0 i32.const 0 i32.const 1048576 memory.fill 0 br 0 end")
                .pages(16)
                .bytes()));
    states.put(chain.height, chain.state);
    tell(
        ADMIN,
        new JobStatement.Submit(
            TypedText.call("long()"), Optional.of(KeyPath.parse("out")), 300_000_000, 60));
    JobDefinition job = JobRecord.in(chain.state, 1).orElseThrow().definition();
    assertThat(outcomeOf(job).failure())
        .isEqualTo(Failure.of(Code.JOB_OUT_OF_FUEL, "", 300_000_000));
    assertThat(settle(job)).isEqualTo("failed");
    assertThat(chain.values()).doesNotContainKey("out");
  }

  @Test
  void aJobKeepsItsCodeThoughTheFunctionIsRemoved() {
    JobDefinition job = submit(ADMIN, "echo(\"a\")", "out");
    tell(ADMIN, new Statement.RemoveFunction("echo"));
    settle(job);
    assertThat(chain.values()).containsEntry("out", "a");
  }

  @Test
  void aReadProofIsEnoughAndNothingLessIs() {
    chain.tell("other=secret and longer than what a leaf holds itself");
    JobDefinition job = submit(ADMIN, "echo(in)", "out");
    JobRun.Recorded ran = run(job).recordedOn(states.get(job.inputHeight()));
    assertThat(run(job).on(ShownTrie.read(ran.readProof()))).isEqualTo(ran.outcome());
    assertThat(Bytes.of(ran.readProof()).text()).doesNotContain("secret");
    assertThatThrownBy(
            () ->
                run(job).on(ShownTrie.read(ran.readProof().toBuilder().clearAttachments().build())))
        .isInstanceOf(VerificationException.class);
    var swollen =
        ran.readProof().toBuilder()
            .setAttachments(
                0,
                ran.readProof().getAttachments(0).toBuilder()
                    .setContent(
                        UnsafeByteOperations.unsafeWrap(new byte[Limits.JOB_READ_PROOF_BYTES])));
    assertThatThrownBy(() -> run(job).on(ShownTrie.read(swollen.build())))
        .as("a module forged to pass the limit of reading")
        .isInstanceOf(VerificationException.class);
    assertThatThrownBy(() -> run(job).on(chain.state)).isInstanceOf(VerificationException.class);
  }

  @Test
  void aJobThatReadsMoreThanAReadProofHoldsFails() {
    chain.tell(
        ADMIN,
        Command.of(
                new Statement.Put(
                    KeyPath.parse("in"),
                    new Expression.Literal(Bytes.utf8("x".repeat(Limits.VALUE_BYTES)))))
            .withFuel(5_000_000));
    tell(
        ADMIN,
        new Statement.Deploy(
            "greedy",
            TestModule.command(
                    "loop > i32.const 0 i32.const 2 i32.const 0 i32.const 0 call $get drop br 0"
                        + " end")
                .data("in")
                .bytes()));
    assertThat(outcomeOf(submit(ADMIN, "greedy()", "out")).failure().is(Code.JOB_READS_TOO_MUCH))
        .isTrue();
  }

  @Test
  void aJobHasWiderLimitsAndCannotWrite() {
    Map<String, TestModule> modules =
        Map.of(
            "deep", TestModule.command("call f0"),
            "large", TestModule.command("i32.const 4096 memory.grow 0 drop"),
            "writer",
                TestModule.command("i32.const 0 i32.const 1 i32.const 0 i32.const 1 call $put")
                    .data("a"),
            "untyped", TestModule.command("i64.const 1 i32.eqz drop").pages(300));
    modules.forEach((name, module) -> tell(ADMIN, new Statement.Deploy(name, module.bytes())));
    assertThat(
            Stream.of("deep", "large", "writer", "untyped")
                .map(name -> outcomeOf(submit(ADMIN, name + "()", "out")).failure().subject()))
        .containsExactly(
            "its calls nest deeper than 4,000",
            "it asked for more than 256 MiB of memory",
            "a job cannot write keys, and only its result can be stored",
            "it is malformed: its code is not well typed");
  }

  @Test
  void aFunctionTooLargeForTheJvmRunsInAJobWithTheSameMeaning() {
    Bytes module =
        TestModule.command(
                "i32.const 7 global.set 0 call f1 i32.const 0 global.get 0 i32.store8 0 0 i32.const"
                    + " 0 i32.const 1 call $result")
            .function(
                ">",
                "",
                "global.get 0 "
                    + "i32.clz i32.const 5 i32.add ".repeat(15_000)
                    + "i32.const 34 i32.add global.set 0")
            .bytes();
    tell(ADMIN, new Statement.Deploy("huge", module));
    assertThat(chain.tell("huge()")).isEqualTo("JOBS_ONLY");
    assertThat(outcomeOf(submit(ADMIN, "huge()", "out")).result().text()).isEqualTo("A");
  }

  @Test
  void aLargeModuleIsDeployedFromItsPartsAndLeavesNone() {
    Bytes module = TestModule.echo(1).pages(30).data("x".repeat(1_200_000)).bytes();
    List<UploadStatement.Part> parts = UploadStatement.Part.of("big", module);
    Statement finish = new UploadStatement.Finish("big", Hash.of(module), module.size());
    assertThat(tell(ALICE, parts.get(0))).isEqualTo("FORBIDDEN");
    Stream.of(2, 0).forEach(i -> tell(ADMIN, parts.get(i)));
    assertThat(tell(ADMIN, finish)).isEqualTo("UPLOAD_INCOMPLETE");
    Stream.of(parts.get(1), new UploadStatement.Part("big", 3, Bytes.utf8("of an earlier try")))
        .forEach(part -> tell(ADMIN, part));
    assertThat(tell(ADMIN, finish)).isEqualTo(Hash.of(module).toString());
    assertThat(chain.state.scan(Range.under(SystemKeys.BLOBS))).isEmpty();
    assertThat(tell(ADMIN, new UploadStatement.Finish("alias", Hash.of(module), module.size())))
        .isEqualTo(Hash.of(module).toString());
    assertThat(chain.tell("big(in)")).isEqualTo("JOBS_ONLY");
    assertThat(outcomeOf(submit(ADMIN, "alias(in)", "out")).result().text()).isEqualTo("first");
  }

  /** The figure is the first release's. */
  @Test
  void underRulesOneAModuleThatTheCompilerRefusesHasPaidForItsBytes() {
    TestChain old = new TestChain(genesis().under(Rules.V1));
    Envelope envelope =
        old.envelope(
            ADMIN,
            TestChain.command(
                new Statement.Deploy("f", TestModule.running("i64.const 1 i32.eqz drop").bytes())));
    assertThat(old.block(envelope.encode()).get(0))
        .extracting(TxResult::code, TxResult::fuelUsed)
        .containsExactly(Code.BAD_MODULE.number(), 429_404L);
  }

  @Test
  void rulesOneHaveNoneOfIt() {
    TestChain old = new TestChain(genesis().under(Rules.V1));
    assertThat(
            old.tell(
                ADMIN, TestChain.command(new Statement.Deploy("echo", TestModule.echo(1).bytes()))))
        .isEqualTo("BAD_MODULE");
    assertThat(
            Stream.of(
                    submission("echo(in)", "out"), new UploadStatement.Part("big", 0, Bytes.EMPTY))
                .map(
                    step ->
                        old.block(old.envelope(ADMIN, TestChain.command(step)).encode())
                            .get(0)
                            .code()))
        .containsOnly(Code.MALFORMED.number());
  }

  private String tell(SigningKey signer, Statement step) {
    return chain.tell(signer, Command.of(step).withFuel(Limits.TRANSACTION_FUEL));
  }

  private static Statement submission(String call, String out) {
    return new JobStatement.Submit(
        TypedText.call(call), Optional.of(KeyPath.parse(out)), Limits.JOB_FUEL, 3_600);
  }

  private JobDefinition submit(SigningKey signer, String call, String out) {
    states.put(chain.height, chain.state);
    CommandId id = CommandId.parse(tell(signer, submission(call, out)));
    return JobRecord.in(chain.state, JobRecord.number(chain.state.find(SystemKeys.jobId(id))))
        .orElseThrow()
        .definition();
  }

  private JobRecord record(JobDefinition job) {
    return JobRecord.in(chain.state, job.number()).orElseThrow();
  }

  private JobRun run(JobDefinition job) {
    return new JobRun(
        job, job.call(Blobs.read(chain.state, SystemKeys.jobCall(job.number()))), CodeCache.NONE);
  }

  private JobOutcome outcomeOf(JobDefinition job) {
    return run(job).on(states.get(job.inputHeight()));
  }

  private static Statement voting(
      SigningKey key, JobDefinition job, JobOutcome outcome, boolean bringing) {
    return new JobStatement.Vote(
        JobVote.sign(job.number(), job.digest(), outcome.summary(), key),
        Optional.of(outcome).filter(unused -> bringing));
  }

  private String vote(int validator, JobDefinition job, JobOutcome outcome) {
    return tell(VALIDATORS.get(validator), voting(VALIDATORS.get(validator), job, outcome, true));
  }

  private String settle(JobDefinition job) {
    JobOutcome outcome = outcomeOf(job);
    return IntStream.range(0, 3).mapToObj(i -> vote(i, job, outcome)).toList().get(2);
  }
}
