/**
 * The versioned trie on RocksDB. How it lies on disk is the node's own affair, outside consensus.
 */
@NullMarked
package io.quorate.store;

import org.jspecify.annotations.NullMarked;
