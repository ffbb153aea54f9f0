/** The directory of nodes: the agent that announces a node, and the aggregators that search. */
@NullMarked
package io.quorate.discovery;

import org.jspecify.annotations.NullMarked;
