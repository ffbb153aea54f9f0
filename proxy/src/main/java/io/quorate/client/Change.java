package io.quorate.client;

import io.quorate.protocol.Bytes;
import java.time.Instant;
import java.util.Optional;

/**
 * One proved change of a value.
 *
 * @param shard the shard that made it, whose height that is, or 0 if the tree has no shards
 * @param height the block that made it
 * @param position its position among that block's changes
 * @param time when that block was committed
 * @param key the key
 * @param value the value written, or empty for a deletion
 * @param signer the writer's public key in hex, or empty for plain text on an open chain
 * @param id the write's id, or empty for plain text
 */
public record Change(
    int shard,
    long height,
    int position,
    Instant time,
    String key,
    Optional<Bytes> value,
    Optional<String> signer,
    Optional<String> id) {}
