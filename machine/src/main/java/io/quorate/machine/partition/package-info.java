/** Splits things that are used together into balanced parts. It knows nothing of keys or blocks. */
@NullMarked
package io.quorate.machine.partition;

import org.jspecify.annotations.NullMarked;
