package io.quorate.proxy.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.proxy.files.Disk;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import okhttp3.OkHttpClient;
import okhttp3.tls.HandshakeCertificates;
import org.jspecify.annotations.Nullable;

/**
 * What gets a client through a reverse proxy. It is used over https only.
 *
 * @param ca the only authorities to believe, in PEM; if empty, Java's own
 * @param credential {@code USER:PASSWORD}, or empty
 */
public record Pass(String ca, String credential) {
  public static final Pass NONE = new Pass("", "");

  private static final int MOST_BYTES = 1_000_000;

  public static Pass of(JsonNode settings) {
    return new Pass(settings.path("ca").asText(""), settings.path("credential").asText(""));
  }

  /** Returns this with what the given files hold. */
  public Pass with(@Nullable Path caFile, @Nullable Path credentialFile) {
    Pass pass =
        new Pass(
            caFile == null ? ca : text(caFile),
            credentialFile == null ? credential : text(credentialFile));
    if (credentialFile != null && !pass.credential.matches("[^:\\p{Cntrl}]+:\\P{Cntrl}+")) {
      throw new InputException("%s must hold one line, USER:PASSWORD.", credentialFile);
    }
    if (caFile != null) {
      var unused = pass.authorities();
    }
    return pass;
  }

  public void addTo(ObjectNode settings) {
    if (!ca.isEmpty()) {
      settings.put("ca", ca);
    }
    if (!credential.isEmpty()) {
      settings.put("credential", credential);
    }
  }

  void secure(OkHttpClient.Builder client) {
    if (!ca.isEmpty()) {
      HandshakeCertificates trusted = authorities();
      client.sslSocketFactory(trusted.sslSocketFactory(), trusted.trustManager());
    }
  }

  private HandshakeCertificates authorities() {
    var trusted = new HandshakeCertificates.Builder();
    try {
      var certificates =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(ca.getBytes(UTF_8)));
      if (certificates.isEmpty()) {
        throw new InputException("The CA file is empty.");
      }
      certificates.forEach(
          certificate -> trusted.addTrustedCertificate((X509Certificate) certificate));
    } catch (CertificateException e) {
      throw new InputException("A CA file is one or more certificates in PEM: %s", e.getMessage());
    }
    return trusted.build();
  }

  private static String text(Path file) {
    return new String(Disk.read(file, MOST_BYTES), UTF_8).replace("\ufeff", "").strip();
  }

  @Override
  public String toString() {
    return "a pass";
  }
}
