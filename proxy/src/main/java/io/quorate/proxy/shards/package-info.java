/**
 * A client's side of a tree that may lie on several shards: finding keys, reading them together,
 * and carrying writes between them.
 */
@NullMarked
package io.quorate.proxy.shards;

import org.jspecify.annotations.NullMarked;
