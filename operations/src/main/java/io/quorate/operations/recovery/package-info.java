/** Backup and restore, the repair of a node, and the recovery of a chain. */
@NullMarked
package io.quorate.operations.recovery;

import org.jspecify.annotations.NullMarked;
