package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.wire.TxWire;
import java.util.Optional;
import java.util.stream.Stream;

/** Commands to and from their wire form. */
public final class CommandCodec {
  private CommandCodec() {}

  static TxWire.Command encode(Command command) {
    var wire =
        TxWire.Command.newBuilder().setFuel(command.fuel()).setRequestId(command.requestId());
    for (Guard guard : command.guards()) {
      wire.addGuards(
          TxWire.Guard.newBuilder()
              .setKey(guard.key().toString())
              .setTest(guard.test().number)
              .setOperand(guard.operand().toByteString()));
    }
    command.terms().code().forEach(meant -> wire.addCode(meant.encode()));
    command.terms().lent().forEach(prefix -> wire.addLent(prefix.toString()));
    command.then().forEach(statement -> wire.addThen(statement.encode()));
    command.otherwise().forEach(statement -> wire.addOtherwise(statement.encode()));
    return wire.build();
  }

  public static TxWire.Expression encode(Expression expression) {
    var wire = TxWire.Expression.newBuilder();
    if (expression instanceof Expression.Literal literal) {
      wire.setLiteral(literal.value().toByteString());
    } else if (expression instanceof Expression.Key key) {
      wire.setKey(key.path().toString());
    } else {
      var call = (Expression.Call) expression;
      wire.setCall(
          TxWire.Call.newBuilder()
              .setName(call.name())
              .addAllArguments(call.arguments().stream().map(CommandCodec::encode).toList()));
    }
    return wire.build();
  }

  static TxWire.Placing placing(KeyPath key, int shard) {
    return TxWire.Placing.newBuilder().setKey(key.toString()).setShard(shard).build();
  }

  static TxWire.Right right(PublicKey holder, KeyPath prefix) {
    return TxWire.Right.newBuilder()
        .setHolder(holder.toByteString())
        .setPrefix(prefix.toString())
        .build();
  }

  static TxWire.CallRight callRight(PublicKey holder, String function) {
    return TxWire.CallRight.newBuilder()
        .setHolder(holder.toByteString())
        .setFunction(function)
        .build();
  }

  public static Command decode(TxWire.Command wire) {
    return new Command(
        wire.getGuardsList().stream().map(CommandCodec::decode).toList(),
        wire.getThenList().stream().map(CommandCodec::decode).toList(),
        wire.getOtherwiseList().stream().map(CommandCodec::decode).toList(),
        wire.getFuel(),
        wire.getRequestId(),
        wire.getCodeCount() + wire.getLentCount() == 0
            ? CallTerms.NONE
            : new CallTerms(
                wire.getCodeList().stream().map(Outcome.Called::decode).toList(),
                wire.getLentList().stream().map(KeyPath::parse).toList()));
  }

  private static Guard decode(TxWire.Guard wire) {
    Guard.Test test =
        Stream.of(Guard.Test.values())
            .filter(known -> known.number == wire.getTest())
            .findAny()
            .orElseThrow(
                () -> new InputException("A guard has the unknown test %d.", wire.getTest()));
    return new Guard(KeyPath.parse(wire.getKey()), test, Bytes.of(wire.getOperand()));
  }

  public static Statement decode(TxWire.Statement wire) {
    return switch (wire.getKindCase()) {
      case PUT ->
          new Statement.Put(
              KeyPath.parse(wire.getPut().getKey()), decode(wire.getPut().getValue(), 1));
      case DELETE ->
          new Statement.Delete(
              KeyPath.parse(wire.getDelete().getKey()), wire.getDelete().getRecursive());
      case RUN -> new Statement.Run(decode(wire.getRun(), 1));
      case DEPLOY ->
          new Statement.Deploy(wire.getDeploy().getName(), Bytes.of(wire.getDeploy().getModule()));
      case REMOVE_FUNCTION -> new Statement.RemoveFunction(wire.getRemoveFunction());
      case GRANT ->
          new Statement.Grant(
              PublicKey.of(wire.getGrant().getHolder()),
              KeyPath.parse(wire.getGrant().getPrefix()));
      case REVOKE ->
          new Statement.Revoke(
              PublicKey.of(wire.getRevoke().getHolder()),
              KeyPath.parse(wire.getRevoke().getPrefix()));
      case GRANT_CALL ->
          new Statement.GrantCall(
              PublicKey.of(wire.getGrantCall().getHolder()), wire.getGrantCall().getFunction());
      case REVOKE_CALL ->
          new Statement.RevokeCall(
              PublicKey.of(wire.getRevokeCall().getHolder()), wire.getRevokeCall().getFunction());
      case ADD_VALIDATOR ->
          new Statement.AddValidator(
              PublicKey.of(wire.getAddValidator().getKey()),
              wire.getAddValidator().getName(),
              wire.getAddValidator().getPower());
      case REMOVE_VALIDATOR ->
          new Statement.RemoveValidator(PublicKey.of(wire.getRemoveValidator()));
      case ADD_ADMIN -> new Statement.AddAdmin(PublicKey.of(wire.getAddAdmin()));
      case REMOVE_ADMIN -> new Statement.RemoveAdmin(PublicKey.of(wire.getRemoveAdmin()));
      case ROTATE_ADMIN ->
          new Statement.RotateAdmin(
              PublicKey.of(wire.getRotateAdmin().getFrom()),
              PublicKey.of(wire.getRotateAdmin().getTo()));
      case SET_THRESHOLD -> new Statement.SetThreshold(wire.getSetThreshold());
      case WITHDRAW -> new Statement.Withdraw(Hash.from(Bytes.of(wire.getWithdraw())));
      case HOME ->
          new Statement.Home(KeyPath.parse(wire.getHome().getKey()), wire.getHome().getShard());
      case MOVE ->
          new Statement.Move(KeyPath.parse(wire.getMove().getKey()), wire.getMove().getShard());
      case TRUST_SHARD -> new Statement.TrustShard(Shard.decode(wire.getTrustShard()));
      case RUN_ON ->
          new Statement.RunOn(
              decode(wire.getRunOn().getCall(), 1),
              Hold.decode(wire.getRunOn().getInputsList()),
              wire.getRunOn().getEvidenceList());
      case UPLOAD_PART ->
          new UploadStatement.Part(
              wire.getUploadPart().getName(),
              wire.getUploadPart().getIndex(),
              Bytes.of(wire.getUploadPart().getContent()));
      case DEPLOY_UPLOADED ->
          new UploadStatement.Finish(
              wire.getDeployUploaded().getName(),
              Hash.from(Bytes.of(wire.getDeployUploaded().getCode())),
              wire.getDeployUploaded().getSize());
      case SUBMIT_JOB -> decode(wire.getSubmitJob());
      case CANCEL_JOB -> new JobStatement.Cancel(CommandId.parse(wire.getCancelJob()));
      case VOTE_ON_JOB ->
          new JobStatement.Vote(
              JobVote.decode(wire.getVoteOnJob().getVote()),
              Optional.of(wire.getVoteOnJob())
                  .filter(TxWire.VoteOnJob::hasOutcome)
                  .map(vote -> JobOutcome.decode(vote.getOutcome())));
      case KIND_NOT_SET -> throw new InputException("A statement is of an unknown kind.");
    };
  }

  private static Statement decode(TxWire.SubmitJob wire) {
    return new JobStatement.Submit(
        call(wire.getCall()),
        Optional.of(wire.getOut()).filter(key -> !key.isEmpty()).map(KeyPath::parse),
        wire.getFuel(),
        wire.getSeconds());
  }

  /** Decodes an expression that must be a call. */
  public static Expression.Call call(TxWire.Expression wire) {
    if (decode(wire, 1) instanceof Expression.Call call) {
      return call;
    }
    throw new InputException("A job must be a call.");
  }

  private static Expression decode(TxWire.Expression wire, int depth) {
    return switch (wire.getKindCase()) {
      case LITERAL -> new Expression.Literal(Bytes.of(wire.getLiteral()));
      case KEY -> new Expression.Key(KeyPath.parse(wire.getKey()));
      case CALL -> {
        Expression.Call.checkDepth(depth);
        yield new Expression.Call(
            wire.getCall().getName(),
            wire.getCall().getArgumentsList().stream()
                .map(argument -> decode(argument, depth + 1))
                .toList());
      }
      case KIND_NOT_SET -> throw new InputException("An expression is of an unknown kind.");
    };
  }
}
