package io.quorate.node;

import io.quorate.machine.Drill;
import io.quorate.monitor.MonitorSettings;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * How a node runs, wherever that is.
 *
 * @param snapshot the file with the first state, if the genesis takes one over
 * @param votedHeight the last height at which the key has voted
 * @param keep how many heights to keep
 * @param checkpoint after how many blocks with transactions the lanes get a new map
 * @param capacity the most commands that it runs in a second, or 0 for as many as it can
 * @param monitor asked again from time to time, so that peers can change without a restart
 * @param rollBackEngine has the engine forget its last block's outputs and gives the height that it
 *     is then at, or nothing if it runs already
 */
public record NodeConfig(
    Release release,
    Path genesis,
    Path snapshot,
    SigningKey key,
    long votedHeight,
    long keep,
    Duration heartbeat,
    Drill drill,
    int lanes,
    long checkpoint,
    int capacity,
    Supplier<MonitorSettings> monitor,
    Supplier<OptionalLong> rollBackEngine) {}
