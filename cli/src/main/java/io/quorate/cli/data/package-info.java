/** The commands that read and write the tree. */
@NullMarked
package io.quorate.cli.data;

import org.jspecify.annotations.NullMarked;
