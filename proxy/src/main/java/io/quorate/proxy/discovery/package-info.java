/**
 * A client's side of the directory of nodes: what they announce, and how it is searched for. All of
 * it is hints.
 */
@NullMarked
package io.quorate.proxy.discovery;

import org.jspecify.annotations.NullMarked;
