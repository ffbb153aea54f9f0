/** Quorate's API for Java programs. {@link io.quorate.client.Quorate} is where to begin. */
@NullMarked
package io.quorate.client;

import org.jspecify.annotations.NullMarked;
