package io.quorate.operations.founding;

import io.quorate.evidence.EvidenceFile;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.files.OutputFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one operator tells the others before a chain begins. None of it is secret.
 *
 * @param host where the other nodes dial this one, with a port if that is not the node's own
 * @param rpc where monitors and clients reach it
 */
public record Founder(
    String name,
    PublicKey validator,
    String peerId,
    PublicKey admin,
    String host,
    Ports ports,
    NodeAddress rpc) {
  private static final EvidenceFile.Form FORM = new EvidenceFile.Form("member", 1);

  public Founder {
    check(name, host);
    if (!peerId.matches("[0-9a-f]{40}")) {
      throw new InputException("'peerId' must be 40 hex digits.");
    }
  }

  /** Makes the node's keys and the user's admin key, unless they are there. */
  public static Founder create(
      Home home,
      NodeHome node,
      String name,
      String host,
      Ports ports,
      @Nullable String rpc,
      Host machine) {
    check(name, host);
    NodeAddress address =
        NodeAddress.parse(rpc != null ? rpc : "https://" + host.replaceFirst(":.*", ""));
    if (node.exists()) {
      throw new InputException(
          "There is a node in %s already. Choose another --dir.", node.folder());
    }
    node.ensureKeys(machine);
    return new Founder(
        name,
        node.validatorKey().publicKey(),
        node.peerId(),
        home.ensureKey(NewChain.ADMIN_KEY, machine.environment()).publicKey(),
        host,
        ports,
        address);
  }

  public static Founder read(Path file) {
    return JsonFile.readSecret(
        file,
        "member file",
        json -> {
          if (!FORM.isOf(json)) {
            throw new InputException("It is not what 'quorate genesis member' writes.");
          }
          Json.checkVersion(json, FORM.version());
          return new Founder(
              Json.text(json, "name"),
              PublicKey.parse(Json.text(json, "validator")),
              Json.text(json, "peerId"),
              PublicKey.parse(Json.text(json, "admin")),
              Json.text(json, "host"),
              new Ports((int) Json.number(json, "basePort")),
              NodeAddress.parse(Json.text(json, "rpc")));
        });
  }

  public void write(Path file) {
    OutputFile.write(
        file,
        Json.object()
            .put("format", "quorate-" + FORM.name())
            .put("version", FORM.version())
            .put("name", name)
            .put("validator", validator.toString())
            .put("peerId", peerId)
            .put("admin", admin.toString())
            .put("host", host)
            .put("basePort", ports.base())
            .put("rpc", rpc.toString()));
  }

  String p2p() {
    return ports.p2pAt(host);
  }

  /** Refuses what peers could not dial. */
  public static void checkHost(String host) {
    if (!host.matches("[A-Za-z0-9._-]{1,253}(:[1-9][0-9]{0,4})?")
        || (host.contains(":") && Integer.parseInt(host.replaceFirst(".*:", "")) > 65_535)) {
      throw new InputException(
          "A host is a name or an IPv4 address, and has a port only if a router forwards another"
              + " than the node's own. It is not %s.",
          Printable.brief(host));
    }
  }

  private static void check(String name, String host) {
    ValidatorSet.checkName(name);
    checkHost(host);
  }
}
