/** The commands that found, run and look after one node. */
@NullMarked
package io.quorate.cli.node;

import org.jspecify.annotations.NullMarked;
