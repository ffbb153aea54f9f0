/** What shards must agree on: who they are, whose a directory is, and what bars its use. */
@NullMarked
package io.quorate.protocol.shard;

import org.jspecify.annotations.NullMarked;
