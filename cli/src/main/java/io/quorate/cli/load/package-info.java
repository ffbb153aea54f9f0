/** Loads a cluster, and times it. */
@NullMarked
package io.quorate.cli.load;

import org.jspecify.annotations.NullMarked;
