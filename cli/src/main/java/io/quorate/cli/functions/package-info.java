/** The commands for user functions. */
@NullMarked
package io.quorate.cli.functions;

import org.jspecify.annotations.NullMarked;
