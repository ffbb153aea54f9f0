/**
 * Finding nodes without a central list, after "A Grid Information Service Based on Peer-to-Peer":
 * agents publish, and aggregators search each other.
 */
@NullMarked
package io.quorate.directory;

import org.jspecify.annotations.NullMarked;
