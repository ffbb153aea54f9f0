/** The commands that submit, follow and cancel jobs. */
@NullMarked
package io.quorate.cli.jobs;

import org.jspecify.annotations.NullMarked;
