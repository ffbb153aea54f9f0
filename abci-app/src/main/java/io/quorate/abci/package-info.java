/** An ABCI 2.0 socket server. It knows nothing of Quorate. */
@NullMarked
package io.quorate.abci;

import org.jspecify.annotations.NullMarked;
