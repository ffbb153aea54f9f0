/** Processes, ports and the engine's binary on this machine. */
@NullMarked
package io.quorate.operations.host;

import org.jspecify.annotations.NullMarked;
