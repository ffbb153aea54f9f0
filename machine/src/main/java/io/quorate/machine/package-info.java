/**
 * The deterministic state machine. A trie and a block go in; a trie and results come out. It reads
 * no clock and does no I/O, so it runs alike on a node's store and on the part that a proof shows.
 */
@NullMarked
package io.quorate.machine;

import org.jspecify.annotations.NullMarked;
