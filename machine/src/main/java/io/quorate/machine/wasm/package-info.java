/**
 * Runs WebAssembly so that its result and its cost are the same everywhere. It knows nothing of the
 * tree.
 */
@NullMarked
package io.quorate.machine.wasm;

import org.jspecify.annotations.NullMarked;
