/** What keeps several chains one tree, beyond a client's own requests. */
@NullMarked
package io.quorate.shards;

import org.jspecify.annotations.NullMarked;
