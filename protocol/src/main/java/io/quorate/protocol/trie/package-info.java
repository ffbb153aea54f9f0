/**
 * The crit-bit Merkle trie: its shape, hashing, walks and proofs. It gives keys and records no
 * meaning, except that no key is a prefix of another. Others' keys can make it thousands of levels
 * deep, so nothing here recurses.
 */
@NullMarked
package io.quorate.protocol.trie;

import org.jspecify.annotations.NullMarked;
