/** Reads the state under a signed header from proofs, wherever those come from. */
@NullMarked
package io.quorate.evidence.state;

import org.jspecify.annotations.NullMarked;
