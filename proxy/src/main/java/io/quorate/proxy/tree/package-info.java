/**
 * The client of a whole tree. It implements the API, and has each use case that the command line
 * and the gateway share with it.
 */
@NullMarked
package io.quorate.proxy.tree;

import org.jspecify.annotations.NullMarked;
