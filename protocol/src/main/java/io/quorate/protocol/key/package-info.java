/** The keys of the tree, and the integers that values may be. */
@NullMarked
package io.quorate.protocol.key;

import org.jspecify.annotations.NullMarked;
