/**
 * Time, threads and waiting. All else gets them from here, so a simulation can take their place.
 */
@NullMarked
package io.quorate.proxy.runtime;

import org.jspecify.annotations.NullMarked;
