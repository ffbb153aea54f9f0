/** The commands that show and change the map of shards. */
@NullMarked
package io.quorate.cli.shards;

import org.jspecify.annotations.NullMarked;
