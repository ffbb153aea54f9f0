/** The node: joins the engine's calls to the machine and the store. */
@NullMarked
package io.quorate.node;

import org.jspecify.annotations.NullMarked;
