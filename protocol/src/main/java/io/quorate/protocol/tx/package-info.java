/**
 * What callers ask for and get back: commands, their text and wire forms, envelopes and outcomes.
 */
@NullMarked
package io.quorate.protocol.tx;

import org.jspecify.annotations.NullMarked;
