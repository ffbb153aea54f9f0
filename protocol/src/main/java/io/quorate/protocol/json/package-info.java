/** Strict reading of the JSON that our formats and the engine's share. */
@NullMarked
package io.quorate.protocol.json;

import org.jspecify.annotations.NullMarked;
