/**
 * Decides what evidence proves. The Judge and every client run this same code, so nobody has to
 * trust the Judge.
 */
@NullMarked
package io.quorate.evidence.verdict;

import org.jspecify.annotations.NullMarked;
