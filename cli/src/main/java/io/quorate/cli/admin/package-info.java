/** The commands that change rights, admins and validators. */
@NullMarked
package io.quorate.cli.admin;

import org.jspecify.annotations.NullMarked;
