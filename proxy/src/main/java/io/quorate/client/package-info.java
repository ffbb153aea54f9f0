/** The ways in which a request can fail. Each type is one of the command line's exit codes. */
@NullMarked
package io.quorate.client;

import org.jspecify.annotations.NullMarked;
