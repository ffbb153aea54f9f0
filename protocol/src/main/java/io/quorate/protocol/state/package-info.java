/** What the trie's keys and records mean: paths and their entries, and the system's own leaves. */
@NullMarked
package io.quorate.protocol.state;

import org.jspecify.annotations.NullMarked;
