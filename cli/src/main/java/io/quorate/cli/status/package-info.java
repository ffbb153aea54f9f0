/** The commands that show how a chain and its nodes stand. */
@NullMarked
package io.quorate.cli.status;

import org.jspecify.annotations.NullMarked;
