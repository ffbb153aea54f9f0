/** What commands share: their options, their output and their exit codes. */
@NullMarked
package io.quorate.cli.common;

import org.jspecify.annotations.NullMarked;
