/**
 * What joins several chains: where keys are, consistent reads, commits across shards, and moves.
 */
@NullMarked
package io.quorate.proxy.shards;

import org.jspecify.annotations.NullMarked;
