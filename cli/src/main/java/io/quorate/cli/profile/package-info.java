/** The commands for a user's own profiles and keys. */
@NullMarked
package io.quorate.cli.profile;

import org.jspecify.annotations.NullMarked;
