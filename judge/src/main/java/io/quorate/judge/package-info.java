/**
 * Takes reports, folds them into cases and keeps their verdicts. It holds no state of any chain,
 * and nobody has to trust it.
 */
@NullMarked
package io.quorate.judge;

import org.jspecify.annotations.NullMarked;
