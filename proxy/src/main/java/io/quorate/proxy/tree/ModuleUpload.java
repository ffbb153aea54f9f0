package io.quorate.proxy.tree;

import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Refusal;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.UploadStatement;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import java.util.List;
import java.util.Optional;

/**
 * Deploys modules that are too large for one transaction: it sends their parts first, and then the
 * command with their hashes in their place.
 */
record ModuleUpload(TreeWriter writer) {
  static boolean isNeededBy(Command command) {
    return command.statements().anyMatch(step -> large(step).isPresent());
  }

  /** Returns the command's outcome, or that of a part which was rejected. */
  ProvedWrite write(Command command) {
    List<Statement.Deploy> deployments =
        command.statements().flatMap(step -> large(step).stream()).toList();
    deployments.forEach(ModuleUpload::check);
    for (Statement.Deploy deploy : deployments) {
      for (UploadStatement.Part part :
          isStored(deploy)
              ? List.<UploadStatement.Part>of()
              : UploadStatement.Part.of(deploy.name(), deploy.module())) {
        ProvedWrite sent = writer.write(Command.of(part));
        if (sent.outcome().failure() != null) {
          return sent;
        }
      }
    }
    return writer.write(
        new Command(
            command.guards(),
            finishing(command.then()),
            finishing(command.otherwise()),
            command.fuel(),
            command.requestId(),
            command.terms()));
  }

  /** The chain takes such a module unchecked, and only its first job would fail. */
  private static void check(Statement.Deploy deploy) {
    try {
      var unused = Metered.of(deploy.module(), Sandbox.JOB);
    } catch (Refusal refusal) {
      throw new InputException(
          "%s Nothing was sent.", Failure.of(Code.BAD_MODULE, refusal.getMessage(), 0).message());
    }
  }

  private boolean isStored(Statement.Deploy deploy) {
    Hash code = Hash.of(deploy.module());
    return writer.tree().everyShard(ReadConsistency.NEWEST).stream()
        .allMatch(state -> state.moduleRecord(code).getNames() > 0);
  }

  private static List<Statement> finishing(List<Statement> steps) {
    return steps.stream()
        .map(
            step ->
                large(step)
                    .<Statement>map(
                        deploy ->
                            new UploadStatement.Finish(
                                deploy.name(), Hash.of(deploy.module()), deploy.module().size()))
                    .orElse(step))
        .toList();
  }

  private static Optional<Statement.Deploy> large(Statement step) {
    return step instanceof Statement.Deploy deploy && deploy.module().size() > Limits.FUNCTION_BYTES
        ? Optional.of(deploy)
        : Optional.empty();
  }
}
