package io.quorate.cli.common;

import io.quorate.protocol.InputException;
import picocli.CommandLine.Option;

/** A command whose answer has a bare form. */
public abstract class ValueAction extends ClientAction {
  @Option(
      names = "--raw",
      order = 91,
      description =
          "Print only the value, with no newline added. A listing has one name on each line.")
  protected boolean raw;

  @Override
  protected Report.Form form() {
    return raw && !json ? Report.Form.RAW : super.form();
  }

  @Override
  protected final Exit run(Report report) {
    if (raw && json) {
      throw new InputException("Choose one of --raw and --json.");
    }
    return answer(report);
  }

  protected abstract Exit answer(Report report);
}
