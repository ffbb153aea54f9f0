/** A client's side of the Judge's API. */
@NullMarked
package io.quorate.proxy.judge;

import org.jspecify.annotations.NullMarked;
