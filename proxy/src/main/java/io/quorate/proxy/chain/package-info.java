/** Verified reads and writes on one chain, through nodes that may fail or lie. */
@NullMarked
package io.quorate.proxy.chain;

import org.jspecify.annotations.NullMarked;
