package io.quorate.cli.common;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import java.io.PrintStream;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A command's answer on standard output: labelled lines as they come, or one JSON object, or the
 * bare value.
 */
public final class Report {
  public enum Form {
    LABELS,
    JSON,
    RAW
  }

  private final PrintStream out;
  private final PrintStream err;
  private final Form form;
  private final ObjectNode json = Json.object();
  private boolean midLine;

  public Report(Form form, CommandContext context) {
    this.out = context.out();
    this.err = context.err();
    this.form = form;
  }

  /** Returns the JSON object, for fields that have no line of the same shape. */
  public ObjectNode json() {
    return json;
  }

  /** Prints a line that only the labelled form has. */
  public void line(String label, Object text) {
    if (form == Form.LABELS) {
      begin(label);
      out.print(" " + Printable.visible(text.toString()));
      endLine();
    }
  }

  /** As {@link #line}, for one of many. It ends the command if nobody can read them any more. */
  public void item(String label, Object text) {
    line(label, text);
    StandardOutput.check();
  }

  public void text(String label, Object text) {
    json.put(label.toLowerCase(Locale.ROOT), text.toString());
    line(label, text);
  }

  public void number(String label, long number) {
    json.put(label.toLowerCase(Locale.ROOT), number);
    line(label, number);
  }

  /** Reports the command's main value, which is all that the raw form prints. */
  public void value(String label, Bytes value) {
    Json.putValue(json, "value", value);
    line(label, value);
    raw(value);
  }

  public void raw(Bytes value) {
    if (form == Form.RAW) {
      out.writeBytes(value.toArray());
    }
  }

  /** Returns a sink for the names of a listing, which are printed as they are verified. */
  public Consumer<String> names() {
    ArrayNode names = json.putArray("names");
    if (form == Form.LABELS) {
      begin("RESULT");
    }
    return name -> {
      switch (form) {
        case JSON -> names.add(name);
        case RAW -> out.print(name + "\n");
        case LABELS -> out.print(" " + word(name));
      }
      StandardOutput.check();
    };
  }

  /** Prints one row of a listing with values. The value comes last, as only it can have spaces. */
  public void row(String name, ProvedState.Item item) {
    Optional<Bytes> value = Optional.ofNullable(item.value());
    String text = word(name) + value.map(held -> " " + held).orElse("");
    switch (form) {
      case JSON -> {
        json.withArrayProperty("names").add(name);
        json.withArrayProperty("values").add(Answers.item(item));
      }
      case RAW -> out.print(name + value.map(held -> "\t" + held).orElse("") + "\n");
      case LABELS -> line("ROW", text);
    }
    StandardOutput.check();
  }

  /** Returns a name as one word of a line that has several. */
  public static String word(String name) {
    return name.contains(" ") ? Printable.quoted(Bytes.utf8(name)) : Printable.of(name);
  }

  public void functions(Outcome outcome) {
    Json.putFunctions(json, outcome);
    outcome
        .functions()
        .forEach(called -> line("CODE", Printable.of(called.name()) + " " + called.code()));
    if (!outcome.functions().isEmpty()) {
      line("FUEL", outcome.fuel());
    }
  }

  /** Shards have no height in common, so that of each comes with its proof. */
  public void height(ConsistentCut cut) {
    if (cut.states().size() == 1) {
      height(cut.only());
    }
  }

  /** A state that was asked for by a time also shows when it came to be. */
  public void height(ProvedState state) {
    number("HEIGHT", state.height());
    state.asOf().ifPresent(asked -> text("TIME", state.time()));
  }

  public void proof(ConsistentCut cut) {
    if (cut.states().size() == 1) {
      proof(cut.only().header());
      return;
    }
    json.put("verified", true).setAll(Answers.proved(cut));
    for (ProvedState state : cut.states()) {
      line("SHARD", state.shard() + " at height " + state.height());
      line("PROOF", state.header().appHash());
    }
  }

  /** Takes states that were read one by one. */
  public void proof(Collection<ProvedState> states) {
    if (states.size() == 1) {
      proof(states.iterator().next().header());
      return;
    }
    ArrayNode all = json.put("verified", true).putArray("shards");
    for (ProvedState state : states) {
      all.addObject()
          .put("shard", state.shard())
          .put("height", state.height())
          .put("proof", state.header().appHash().toString());
      line("SHARD", state.shard() + " at height " + state.height());
      line("PROOF", state.header().appHash());
    }
  }

  public void proof(VerifiedHeader header) {
    if (Shard.numberOf(header) != 0) {
      number("SHARD", Shard.numberOf(header));
    }
    json.put("verified", true);
    text("PROOF", header.appHash());
  }

  @CanIgnoreReturnValue
  public Exit ok() {
    return ok(json.put("ok", true));
  }

  /** Ends a command whose JSON form is not the usual object. */
  public Exit ok(JsonNode answer) {
    if (form == Form.LABELS) {
      endLine();
      out.print(json.path("verified").asBoolean(true) ? "OK\n" : "OK (not verified)\n");
    }
    return finish(Exit.DONE, answer);
  }

  public Exit bad(Exit exit, String reason) {
    json.put("ok", false).put("exit", exit.code).put("error", reason);
    line("BAD", reason);
    if (form == Form.RAW) {
      err.println("BAD : " + reason);
    }
    return finish(exit, json);
  }

  private void begin(String label) {
    endLine();
    out.print(label + (label.equals("PROOF") || label.equals("BAD") ? " :" : ":"));
    midLine = true;
  }

  private void endLine() {
    if (midLine) {
      out.print("\n");
      out.flush();
      midLine = false;
    }
  }

  private Exit finish(Exit exit, JsonNode answer) {
    if (form == Form.JSON) {
      out.print(answer + "\n");
    }
    out.flush();
    return exit;
  }
}
