/** What nodes sign about a block, and the form in which they report it. */
@NullMarked
package io.quorate.protocol.dispute;

import org.jspecify.annotations.NullMarked;
