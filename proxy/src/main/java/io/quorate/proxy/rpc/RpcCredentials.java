package io.quorate.proxy.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import org.slf4j.LoggerFactory;

/**
 * What gets a client through reverse proxies. It is used over https only.
 *
 * @param ca the only authorities to believe, in PEM; if empty, Java's own
 * @param logins {@code USER:PASSWORD}, by the origin that it was given for. No other sees it
 */
public record RpcCredentials(String ca, Map<String, String> logins) {
  public static final RpcCredentials NONE = new RpcCredentials("", Map.of());

  private static final int MOST_BYTES = 1_000_000;

  /** In version 1 of a profile or a node's settings, one credential went to whoever was asked. */
  private static final int VERSION_WITH_ORIGINS = 2;

  public RpcCredentials {
    logins = Map.copyOf(logins);
  }

  /**
   * Checks the version of a file of settings, and reads its credentials.
   *
   * @param givenFor whom a credential of version 1 was meant for
   */
  public static RpcCredentials of(JsonNode settings, Supplier<List<NodeAddress>> givenFor) {
    if (Json.number(settings, "version") != 1) {
      Json.checkVersion(settings, VERSION_WITH_ORIGINS);
    }
    RpcCredentials credentials =
        new RpcCredentials(
            settings.path("ca").asText(""),
            settings
                .path("credentials")
                .propertyStream()
                .collect(toMap(Map.Entry::getKey, origin -> origin.getValue().asText())));
    return settings.hasNonNull("credential")
        ? credentials.with(settings.path("credential").asText(), givenFor.get())
        : credentials;
  }

  /** Returns this with the authorities in a file. */
  public RpcCredentials withCa(Path file) {
    RpcCredentials credentials = new RpcCredentials(text(file), logins);
    var unused = credentials.authorities();
    return credentials;
  }

  /** Returns this with the credential in a file, for the https ones among these addresses. */
  public RpcCredentials withCredential(Path file, List<NodeAddress> addresses) {
    String credential = text(file);
    if (!credential.matches("[^:\\p{Cntrl}]+:\\P{Cntrl}+")) {
      throw new InputException("%s must hold one line, USER:PASSWORD.", file);
    }
    if (addresses.stream().noneMatch(NodeAddress::isSecure)) {
      LoggerFactory.getLogger(RpcCredentials.class)
          .warn("The credential is not kept, as it is for https addresses, and none was given.");
    }
    return with(credential, addresses);
  }

  /** Takes the other's authorities and credentials where this has none. */
  public RpcCredentials orElse(RpcCredentials other) {
    Map<String, String> both = new HashMap<>(other.logins);
    both.putAll(logins);
    return new RpcCredentials(ca.isEmpty() ? other.ca : ca, both);
  }

  /** A file without credentials keeps version 1, which every release reads. */
  public void addTo(ObjectNode settings) {
    if (!ca.isEmpty()) {
      settings.put("ca", ca);
    }
    if (!logins.isEmpty()) {
      new TreeMap<>(logins)
          .forEach(settings.put("version", VERSION_WITH_ORIGINS).putObject("credentials")::put);
    }
  }

  /** Returns the value of the Authorization header for an address, if it is to get one. */
  Optional<String> authorization(NodeAddress address) {
    return Optional.ofNullable(logins.get(address.origin()))
        .filter(unused -> address.isSecure())
        .map(credential -> "Basic " + Bytes.utf8(credential).base64());
  }

  void secure(OkHttpClient.Builder client) {
    if (!ca.isEmpty()) {
      X509TrustManager trusted = authorities();
      try {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, new X509TrustManager[] {trusted}, null);
        client.sslSocketFactory(tls.getSocketFactory(), trusted);
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private RpcCredentials with(String credential, List<NodeAddress> addresses) {
    Map<String, String> more = new HashMap<>(logins);
    addresses.stream()
        .filter(NodeAddress::isSecure)
        .forEach(address -> more.put(address.origin(), credential));
    return new RpcCredentials(ca, more);
  }

  private X509TrustManager authorities() {
    try {
      var certificates =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(ca.getBytes(UTF_8)));
      if (certificates.isEmpty()) {
        throw new InputException("The CA file is empty.");
      }
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (var certificate : certificates) {
        trusted.setCertificateEntry(Integer.toString(trusted.size()), certificate);
      }
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(trusted);
      return (X509TrustManager) managers.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new InputException("A CA file is one or more certificates in PEM: %s", e.getMessage());
    }
  }

  private static String text(Path file) {
    return new String(Disk.read(file, MOST_BYTES), UTF_8).replace("\ufeff", "").strip();
  }

  @Override
  public String toString() {
    return "credentials";
  }
}
