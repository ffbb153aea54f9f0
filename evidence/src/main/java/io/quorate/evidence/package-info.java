/**
 * The form that receipts and verdicts share: findings, and the evidence from which they must
 * follow.
 */
@NullMarked
package io.quorate.evidence;

import org.jspecify.annotations.NullMarked;
