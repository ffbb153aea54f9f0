/** The commands for the local cluster, and the demos on it. */
@NullMarked
package io.quorate.cli.cluster;

import org.jspecify.annotations.NullMarked;
