/** The command that serves the gateway. */
@NullMarked
package io.quorate.cli.gateway;

import org.jspecify.annotations.NullMarked;
