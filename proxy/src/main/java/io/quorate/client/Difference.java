package io.quorate.client;

import io.quorate.protocol.Bytes;
import java.util.Optional;

/**
 * A key whose value differs between two states.
 *
 * @param key the whole path
 * @param before empty if the value was added
 * @param after empty if it was removed
 */
public record Difference(String key, Optional<Bytes> before, Optional<Bytes> after) {}
