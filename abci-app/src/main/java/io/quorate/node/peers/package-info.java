/** Carries an engine's links to peers on other machines, and makes them anew after an outage. */
@NullMarked
package io.quorate.node.peers;

import org.jspecify.annotations.NullMarked;
