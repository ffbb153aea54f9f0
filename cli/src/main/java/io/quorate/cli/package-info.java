/** The {@code quorate} command: arguments in, labelled lines or JSON and an exit code out. */
@NullMarked
package io.quorate.cli;

import org.jspecify.annotations.NullMarked;
