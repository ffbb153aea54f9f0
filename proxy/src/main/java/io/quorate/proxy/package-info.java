/**
 * The client. Its packages are layers, and all that they need of the world outside is an {@link
 * io.quorate.proxy.Environment}.
 */
@NullMarked
package io.quorate.proxy;

import org.jspecify.annotations.NullMarked;
