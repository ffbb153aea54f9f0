/**
 * The HTTP API and the console. It verifies like any client, and holds a signing key for its
 * callers.
 */
@NullMarked
package io.quorate.gateway;

import org.jspecify.annotations.NullMarked;
