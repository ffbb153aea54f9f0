/**
 * Decides whether the engine's headers and blocks follow from what is trusted. Fetching and time
 * are the caller's concern.
 */
@NullMarked
package io.quorate.protocol.light;

import org.jspecify.annotations.NullMarked;
