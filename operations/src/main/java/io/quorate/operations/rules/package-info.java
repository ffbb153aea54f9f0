/** Shows which rules a chain runs, and has it go on to the next. */
@NullMarked
package io.quorate.operations.rules;

import org.jspecify.annotations.NullMarked;
