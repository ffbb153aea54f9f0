/** Spreads work over shards by their queues, after the Raft-S paper. */
@NullMarked
package io.quorate.proxy.dispatch;

import org.jspecify.annotations.NullMarked;
