package io.quorate.proxy.profile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A client's settings for one chain, and what it has verified of it.
 *
 * @param key the name of the key that signs writes
 * @param aggregators the aggregators through which it finds more nodes
 * @param seenHeight the highest header verified; no read goes below it
 * @param trustedAt when the user last vouched for the trust, or the time of the newest header
 *     verified
 */
public record Profile(
    List<NodeAddress> nodes,
    @Nullable String key,
    Duration trustingPeriod,
    Trust trust,
    long seenHeight,
    Instant trustedAt,
    Safeguards safeguards,
    RpcCredentials credentials,
    List<NodeAddress> aggregators) {
  public static final Duration TRUSTING_PERIOD = Duration.ofDays(14);
  private static final int VERSION = 1;

  public Profile {
    nodes = List.copyOf(nodes);
    aggregators = List.copyOf(aggregators);
  }

  /** Returns a profile that knows only a trust root, which the user vouches for now. */
  public static Profile fresh(Trust root, Instant now) {
    return new Profile(
        List.of(),
        null,
        TRUSTING_PERIOD,
        root,
        0,
        now,
        Safeguards.NONE,
        RpcCredentials.NONE,
        List.of());
  }

  public Profile signingWith(@Nullable String name) {
    return new Profile(
        nodes,
        name,
        trustingPeriod,
        trust,
        seenHeight,
        trustedAt,
        safeguards,
        credentials,
        aggregators);
  }

  public Profile withTrustingPeriod(Duration period) {
    return new Profile(
        nodes, key, period, trust, seenHeight, trustedAt, safeguards, credentials, aggregators);
  }

  public static Profile read(Path file) {
    return JsonFile.readSecret(
        file,
        "profile",
        "Put a copy of it back, or move it aside and make it again. For the local cluster,"
            + " 'quorate cluster start' does that. Otherwise repeat the 'quorate trust --genesis'"
            + " command that made it, with --profile and the other options that you gave then. Your"
            + " keys are not in it, but a verdict that it kept must be given again with --verdict.",
        json -> {
          RpcCredentials credentials = RpcCredentials.of(json, () -> nodesWithTheirJudge(json));
          NavigableMap<Long, Hash> sets = new TreeMap<>();
          json.path("validatorSets")
              .forEach(
                  set -> sets.put(Json.number(set, "from"), Hash.parse(Json.text(set, "hash"))));
          return new Profile(
              Json.list(json, "nodes", node -> NodeAddress.parse(node.asText())),
              json.hasNonNull("key") ? Json.text(json, "key") : null,
              Duration.ofSeconds(Json.number(json, "trustingPeriodSeconds")),
              new Trust(Json.text(json, "chainId"), sets),
              Json.number(json, "seenHeight"),
              Json.time(json, "trustedAt"),
              new Safeguards(
                  json.hasNonNull("judge") ? NodeAddress.parse(Json.text(json, "judge")) : null,
                  Json.list(json, "witnesses", node -> NodeAddress.parse(node.asText())),
                  Json.number(json, "firstFalseHeader", Long.MAX_VALUE)),
              credentials,
              Json.list(json, "directory", node -> NodeAddress.parse(node.asText())));
        });
  }

  /**
   * Returns the chains of the profiles that share a folder with this one. Damaged ones are skipped.
   */
  public static Set<String> chainsBeside(Path file) {
    Set<String> chains = new TreeSet<>();
    for (String name : Disk.names(file.toAbsolutePath().resolveSibling("."), ".json")) {
      try {
        chains.add(read(file.resolveSibling(name + ".json")).trust().chainId());
      } catch (InputException e) {
        LoggerFactory.getLogger(Profile.class).warn("{}", e.getMessage());
      }
    }
    return chains;
  }

  /** A Judge on another host than the nodes' may be left over from another chain. */
  private static List<NodeAddress> nodesWithTheirJudge(JsonNode json) {
    List<NodeAddress> nodes = Json.list(json, "nodes", node -> NodeAddress.parse(node.asText()));
    return Stream.concat(
            nodes.stream(),
            Stream.ofNullable(json.path("judge").textValue())
                .map(NodeAddress::parse)
                .filter(judge -> nodes.stream().anyMatch(node -> node.host().equals(judge.host()))))
        .toList();
  }

  /** Whether it trusts the same chain as a root does, from whichever height. */
  public boolean isOf(Trust root) {
    // Of the validators beyond what it has seen, a profile knows nothing.
    boolean beyond = root.firstHeight() > Math.max(seenHeight, trust.firstHeight());
    return beyond ? trust.chainId().equals(root.chainId()) : trust.agreesWith(root);
  }

  /** Returns the same settings for the chain that takes this one's place. */
  public Profile movedTo(Trust root, Instant now) {
    return new Profile(
        nodes,
        key,
        trustingPeriod,
        root,
        0,
        now,
        safeguards.falseFrom(Long.MAX_VALUE),
        credentials,
        aggregators);
  }

  /** Returns this with a Judge, unless it has one. */
  public Profile judgedBy(@Nullable NodeAddress judge) {
    return with(safeguards.orElse(Safeguards.judgedBy(judge)));
  }

  /**
   * Returns this as a shard of another profile's tree, which lends its Judge, aggregators and
   * credentials.
   */
  public Profile asShardOf(Profile other) {
    return finding(aggregators.isEmpty() ? other.aggregators : aggregators)
        .reaching(nodes, other.credentials.orElse(credentials))
        .judgedBy(other.safeguards.judge());
  }

  /** Writes it, with what a profile of the same chain in that file had verified. */
  public void writeOver(Path file) {
    (Files.exists(file) ? merged(read(file)) : this).write(file);
  }

  public void write(Path file) {
    Disk.locked(lockOf(file), () -> Disk.write(file, toJson()));
  }

  /** Changes a profile, which other processes may be changing too. A deleted one stays deleted. */
  public static void update(Path file, UnaryOperator<Profile> change) {
    if (Files.exists(file)) {
      Disk.locked(
          lockOf(file),
          () -> {
            Profile before = read(file);
            Profile after = change.apply(before);
            if (!after.equals(before)) {
              Disk.write(file, after.toJson());
            }
          });
    }
  }

  public Profile after(VerifiedHeader header, Instant now) {
    return new Profile(
        nodes,
        key,
        trustingPeriod,
        trust.after(header),
        Math.max(seenHeight, header.height()),
        later(trustedAt, header.time().isAfter(now) ? now : header.time()),
        safeguards,
        credentials,
        aggregators);
  }

  public Profile renewed(Instant now) {
    return new Profile(
        nodes, key, trustingPeriod, trust, seenHeight, now, safeguards, credentials, aggregators);
  }

  public Profile with(Safeguards other) {
    return new Profile(
        nodes, key, trustingPeriod, trust, seenHeight, trustedAt, other, credentials, aggregators);
  }

  public Profile finding(List<NodeAddress> aggregators) {
    return new Profile(
        nodes,
        key,
        trustingPeriod,
        trust,
        seenHeight,
        trustedAt,
        safeguards,
        credentials,
        aggregators);
  }

  public Profile reaching(List<NodeAddress> others) {
    return reaching(others, credentials);
  }

  public Profile reaching(List<NodeAddress> others, RpcCredentials through) {
    return new Profile(
        others,
        key,
        trustingPeriod,
        trust,
        seenHeight,
        trustedAt,
        safeguards,
        through,
        aggregators);
  }

  /**
   * Adds what a client has verified, unless the profile has since been given another trust root. A
   * verdict holds under any root of its chain.
   */
  public Profile merged(Profile client) {
    Safeguards stricter =
        trust.chainId().equals(client.trust.chainId())
            ? safeguards.orElse(Safeguards.NONE.falseFrom(client.safeguards.firstFalseHeader()))
            : safeguards;
    if (!hasRoot(client.trust)) {
      return with(stricter);
    }
    NavigableMap<Long, Hash> sets = new TreeMap<>(client.trust.sets());
    sets.putAll(trust.sets());
    return new Profile(
        nodes,
        key,
        trustingPeriod,
        new Trust(trust.chainId(), sets),
        Math.max(seenHeight, client.seenHeight),
        later(trustedAt, client.trustedAt),
        stricter,
        credentials,
        aggregators);
  }

  private boolean hasRoot(Trust other) {
    return trust.chainId().equals(other.chainId())
        && trust.sets().firstEntry().equals(other.sets().firstEntry());
  }

  private JsonNode toJson() {
    ObjectNode json = Json.object().put("version", VERSION);
    ArrayNode addresses = json.putArray("nodes");
    nodes.forEach(node -> addresses.add(node.toString()));
    json.put("key", key)
        .put("trustingPeriodSeconds", trustingPeriod.toSeconds())
        .put("chainId", trust.chainId());
    ArrayNode sets = json.putArray("validatorSets");
    trust
        .sets()
        .forEach((from, hash) -> sets.addObject().put("from", from).put("hash", hash.toString()));
    if (safeguards.judge() != null) {
      json.put("judge", safeguards.judge().toString());
    }
    safeguards.witnesses().forEach(node -> json.withArray("witnesses").add(node.toString()));
    if (safeguards.firstFalseHeader() != Long.MAX_VALUE) {
      json.put("firstFalseHeader", safeguards.firstFalseHeader());
    }
    aggregators.forEach(aggregator -> json.withArray("directory").add(aggregator.toString()));
    credentials.addTo(json);
    return json.put("seenHeight", seenHeight).put("trustedAt", trustedAt.toString());
  }

  private static Path lockOf(Path file) {
    return file.resolveSibling(".lock");
  }

  private static Instant later(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }
}
