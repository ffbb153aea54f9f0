/** Reads and replaces whole files safely. */
@NullMarked
package io.quorate.proxy.files;

import org.jspecify.annotations.NullMarked;
