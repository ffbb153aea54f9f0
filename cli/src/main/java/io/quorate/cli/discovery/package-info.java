/** The commands for the directory of nodes. */
@NullMarked
package io.quorate.cli.discovery;

import org.jspecify.annotations.NullMarked;
