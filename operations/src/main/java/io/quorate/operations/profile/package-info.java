/** Sets a user's profiles up, and finds in them what a chain's evidence is checked against. */
@NullMarked
package io.quorate.operations.profile;

import org.jspecify.annotations.NullMarked;
