/** Nodes on this machine: their homes, the engine's binary, and their processes. */
@NullMarked
package io.quorate.cli.local;

import org.jspecify.annotations.NullMarked;
