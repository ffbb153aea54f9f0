package io.quorate.evidence.receipt;

import static io.quorate.evidence.receipt.Words.quoted;
import static io.quorate.evidence.receipt.Words.shortened;
import static io.quorate.evidence.receipt.Words.value;
import static io.quorate.evidence.receipt.Words.word;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says in words what a verified receipt proves, and what that rests on. */
final class ReceiptWords {

  /** A receipt has only a command's text, in which no key can begin so. */
  private static final Pattern ADMINS_STEP =
      Pattern.compile("(grant |revoke |validators |admins (?!withdraw)|shards (?!home)).*");

  private ReceiptWords() {}

  static List<String> proved(JsonNode proved) {
    return Receipts.parts(proved).flatMap(part -> provedOf(part).stream()).toList();
  }

  static List<String> assumed(JsonNode proved, boolean withVerdict) {
    return Stream.concat(
            Receipts.parts(proved)
                .flatMap(part -> assumedOf(part, withVerdict).stream())
                .distinct(),
            Stream.of(
                    "Each shard's part is of its own height. The receipt does not show that they"
                        + " held at one moment.")
                .filter(several -> proved.has("parts") && !proved.at("/parts/0").has("changes")))
        .toList();
  }

  private static List<String> provedOf(JsonNode proved) {
    String where = "height " + proved.path("height") + " of the chain " + word(proved, "chain");
    List<String> words =
        switch (proved.path("kind").asText()) {
          case "values" -> ReadWords.values(proved, where);
          case "listing", "count" -> ReadWords.listing(proved, where);
          case "history" -> ReadWords.history(proved, where);
          case "job" -> job(proved.path("job"), word(proved, "chain"), where);
          default -> write(proved, where);
        };
    return !proved.has("at")
        ? words
        : Stream.concat(
                Stream.of(
                    "The last state at or before "
                        + Json.time(proved, "at")
                        + " was that at "
                        + where
                        + ". The next block was committed at "
                        + Json.time(proved, "nextTime")
                        + "."),
                words.stream())
            .toList();
  }

  private static List<String> assumedOf(JsonNode proved, boolean withVerdict) {
    JsonNode header = proved.path("provedUnder");
    return List.of(
        "The genesis or header that you trust is the chain's own.",
        "The validators who signed header "
            + header.path("header")
            + " ("
            + header.path("signers")
            + " of "
            + header.path("validators")
            + ", with more than 2/3 of the power) were honest, and their keys and those of earlier"
            + " validators have stayed secret since.",
        withVerdict
            ? "No verdict but the one that you hold convicts the chain at or below this height."
            : "No verdict convicts the chain at or below this height.",
        "Times are those that the validators signed, and can lag by as long as the chain had"
            + " paused. Nothing is said of later heights.");
  }

  private static List<String> write(JsonNode proved, String where) {
    String status = proved.path("status").asText();
    if (!proved.has("command")) {
      return List.of(
          status.equals(Fate.Missing.NEVER.label())
              ? "By "
                  + where
                  + " the write "
                  + word(proved, "id")
                  + " had expired without running. It never ran."
              : "At "
                  + where
                  + " there was no record of the write "
                  + word(proved, "id")
                  + ". That settles nothing ("
                  + status
                  + ").");
    }
    List<String> words =
        new ArrayList<>(
            List.of(
                "At "
                    + where
                    + ", some time after "
                    + Json.time(proved, "time")
                    + ", the key "
                    + word(proved, "signer")
                    + " sent: "
                    + shortened(proved.path("command").asText(), Printable::command)));
    if (proved.has("firstHeight")) {
      words.add(
          "That repeated a request which ran at height "
              + proved.path("firstHeight")
              + ", and had no second effect.");
    }
    proved
        .path("functions")
        .forEach(
            called ->
                words.add(
                    "It called "
                        + word(called, "name")
                        + ", the module whose SHA-256 is "
                        + word(called, "hash")
                        + "."));
    String missing = proved.at("/results/0/value").asText("0");
    if (ADMINS_STEP.matcher(proved.path("command").asText()).matches()
        && !missing.equals("0")
        && proved.path("branch").asText().equals("then")) {
      words.add(
          "Its first step counted as one approval, and did not take effect: that needed "
              + Printable.word(missing)
              + " more.");
      if (proved.path("results").size() == 1) {
        return words;
      }
    }

    words.add(
        proved.has("failure")
            ? "It was rejected, and changed nothing: " + failure(proved.path("failure"))
            : proved.path("branch").asText().equals("else")
                ? "A condition did not hold, so "
                    + (proved.path("results").isEmpty()
                        ? "nothing was written."
                        : "only its else branch was applied.")
                : "It was applied.");
    proved
        .path("results")
        .forEach(
            result ->
                words.add(
                    result.has("key")
                        ? "It set " + quoted(result, "key") + " to " + value(result) + "."
                        : result.has("deleted")
                            ? "It deleted "
                                + word(result, "value")
                                + " value(s) at "
                                + (result.path("recursive").asBoolean() ? "or beneath " : "")
                                + quoted(result, "deleted")
                                + "."
                            : result.has("deployed")
                                ? "It deployed, as "
                                    + word(result, "deployed")
                                    + ", the module whose SHA-256 is "
                                    + word(result, "value")
                                    + "."
                                : "A step yielded " + value(result) + "."));
    proved
        .path("written")
        .forEach(write -> words.add("Through a function, it " + Words.change(write) + "."));
    if (proved.has("functions") && !proved.has("failure")) {
      words.add(
          proved.has("written")
              ? "Its functions changed no "
                  + (proved.path("written").isEmpty() ? "key." : "other key.")
              : "It ran under rules 1, which do not record the keys that a function writes.");
    }
    return words;
  }

  private static List<String> job(JsonNode job, String chain, String where) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "On the chain "
                    + chain
                    + ", at "
                    + Json.time(job, "submittedAt")
                    + ", the key "
                    + word(job, "signer")
                    + " submitted the job "
                    + word(job, "id")
                    + ": "
                    + shortened(job.path("call").asText(), Printable::command),
                "Its code is the module whose SHA-256 is "
                    + word(job, "code")
                    + ", and its input is the state after height "
                    + job.path("input")
                    + ", whose root is "
                    + word(job, "inputRoot")
                    + "."));
    if (!job.has("fuel")) {
      words.add("At " + where + " it was " + word(job, "status") + ", and had no result.");
      return words;
    }
    for (int i = 0; i < job.path("argumentHashes").size(); i++) {
      words.add(
          "The value of its argument "
              + (i + 1)
              + " had the SHA-256 "
              + Printable.word(job.path("argumentHashes").path(i).asText())
              + ".");
    }
    words.add(
        "At height "
            + job.path("endedHeight")
            + ", validators with more than 2/3 of the power had run it and agreed that it used "
            + job.path("fuel")
            + " fuel, and "
            + (job.has("failure")
                ? "failed: " + failure(job.path("failure"))
                : "gave " + value(job) + "."));
    if (job.has("out") && !job.has("failure")) {
      words.add(
          job.has("unwritten")
              ? "That was not stored: "
                  + new Failure(job.path("unwritten").asInt(), job.path("out").asText(), 0)
                      .message()
              : "That was stored at " + quoted(job, "out") + ".");
    }
    return words;
  }

  private static String failure(JsonNode failure) {
    return new Failure(
            failure.path("code").asInt(),
            failure.path("subject").asText(),
            failure.path("number").asLong())
        .message();
  }
}
