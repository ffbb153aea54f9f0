package io.quorate.proxy.discovery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One record of a node.
 *
 * @param refreshSeconds how often its provider looks again, or 0 if it is static
 */
public record NodeAttribute(String name, String value, List<String> keywords, long refreshSeconds) {
  static final String WORD = "[A-Za-z0-9][A-Za-z0-9_.-]{0,63}";
  private static final Pattern WORDS = Pattern.compile(WORD);

  public NodeAttribute {
    keywords = List.copyOf(keywords);
    Limits.check("The record", keywords.size(), "keywords", 8);
    Limits.check("The record's value", Bytes.utf8(value).size(), "bytes", Limits.NAME_BYTES);
    Stream.concat(Stream.of(name), keywords.stream())
        .filter(WORDS.asMatchPredicate().negate())
        .findFirst()
        .ifPresent(
            word -> {
              throw new InputException(
                  "A record's name or keyword is up to 64 letters, digits, '.', '_' and '-', and"
                      + " begins with a letter or digit, not %s.",
                  Printable.brief(word));
            });
    if (refreshSeconds < 0 || refreshSeconds > Announcement.LONGEST.toSeconds()) {
      throw new InputException(
          "A refresh rate is from 0 to %d seconds.", Announcement.LONGEST.toSeconds());
    }
  }

  public static NodeAttribute of(JsonNode json) {
    return new NodeAttribute(
        Json.text(json, "name"),
        Json.text(json, "value"),
        Json.list(json, "keywords", JsonNode::asText),
        Json.number(json, "refreshSeconds", 0));
  }

  public NodeAttribute with(String other) {
    return new NodeAttribute(name, other, keywords, refreshSeconds);
  }

  public ObjectNode toJson() {
    ObjectNode json =
        Json.object().put("name", name).put("value", value).put("refreshSeconds", refreshSeconds);
    keywords.forEach(json.putArray("keywords")::add);
    return json;
  }

  /**
   * Returns what a routing index counts it under. A value that changes would only crowd the index.
   */
  Stream<String> topics() {
    return Stream.of(
            Stream.of(
                name,
                refreshSeconds == 0 && WORDS.matcher(value).matches() ? name + "=" + value : name),
            keywords.stream(),
            keywords.stream().map(keyword -> name + "=" + keyword))
        .flatMap(part -> part);
  }
}
