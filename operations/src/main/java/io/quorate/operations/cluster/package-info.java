/** The local cluster, whose nodes all run on this machine. */
@NullMarked
package io.quorate.operations.cluster;

import org.jspecify.annotations.NullMarked;
