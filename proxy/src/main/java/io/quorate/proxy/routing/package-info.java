/**
 * Takes each command to the shards that have its keys, and sends it again when that is proved safe.
 */
@NullMarked
package io.quorate.proxy.routing;

import org.jspecify.annotations.NullMarked;
