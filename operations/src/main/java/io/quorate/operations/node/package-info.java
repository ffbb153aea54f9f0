/** A node's folder: its keys, configs and data. */
@NullMarked
package io.quorate.operations.node;

import org.jspecify.annotations.NullMarked;
