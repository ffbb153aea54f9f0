/** Plans and makes moves of directories between shards. */
@NullMarked
package io.quorate.operations.shards;

import org.jspecify.annotations.NullMarked;
