/**
 * Runs the chain's jobs beside consensus, votes on their outcomes, and reports the votes that
 * differ.
 */
@NullMarked
package io.quorate.node.jobs;

import org.jspecify.annotations.NullMarked;
