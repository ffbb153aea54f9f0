/** The values that every part shares: bytes, hashes, keys, limits and the two kinds of refusal. */
@NullMarked
package io.quorate.protocol;

import org.jspecify.annotations.NullMarked;
