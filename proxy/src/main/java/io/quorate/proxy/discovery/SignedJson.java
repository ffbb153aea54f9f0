package io.quorate.proxy.discovery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import java.util.function.Predicate;

/**
 * JSON with its author's signature. The body travels as text, so that its bytes are those that were
 * signed.
 */
public record SignedJson(PublicKey signer, JsonNode body) {
  public static ObjectNode sign(Format format, JsonNode body, SigningKey key) {
    String text = body.toString();
    return Json.object()
        .put("version", format.version())
        .put("signer", key.publicKey().toString())
        .put("body", text)
        .put("signature", key.sign(format.prefix().append(Bytes.utf8(text))).base64());
  }

  /** Throws {@link InputException} unless one of those who are heard has signed it. */
  public static SignedJson open(Format format, JsonNode json, Predicate<PublicKey> heard) {
    Json.checkVersion(json, format.version());
    PublicKey signer = PublicKey.parse(Json.text(json, "signer"));
    if (!heard.test(signer)) {
      throw new InputException(
          "The key %s is not listed as one that may send a %s here.", signer, format.what());
    }
    Bytes text = Bytes.utf8(Json.text(json, "body"));
    if (!signer.signed(format.prefix().append(text), Json.base64(json, "signature"))) {
      throw new InputException("The %s's signature is not valid.", format.what());
    }
    return new SignedJson(signer, Json.parse(text.toArray()));
  }
}
