/**
 * A client's side of the directory: what nodes publish, and how it is searched for. All of it is
 * hints.
 */
@NullMarked
package io.quorate.proxy.directory;

import org.jspecify.annotations.NullMarked;
