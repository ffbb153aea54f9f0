/** Watches one node's place in its cluster. It believes only signed headers and signed claims. */
@NullMarked
package io.quorate.monitor;

import org.jspecify.annotations.NullMarked;
