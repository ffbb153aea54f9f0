/** The engine's JSON-RPC. Everything that it returns is a node's claim. */
@NullMarked
package io.quorate.proxy.rpc;

import org.jspecify.annotations.NullMarked;
