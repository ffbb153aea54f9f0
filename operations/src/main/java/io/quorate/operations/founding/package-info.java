/** Begins chains, and joins nodes to them. */
@NullMarked
package io.quorate.operations.founding;

import org.jspecify.annotations.NullMarked;
