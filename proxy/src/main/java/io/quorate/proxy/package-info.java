/** Broadcast, verify, query: the client's side of every request. Internal. */
@NullMarked
package io.quorate.proxy;

import org.jspecify.annotations.NullMarked;
