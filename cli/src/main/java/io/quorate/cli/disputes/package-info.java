/** The commands that run or ask a Judge, and check evidence. */
@NullMarked
package io.quorate.cli.disputes;

import org.jspecify.annotations.NullMarked;
