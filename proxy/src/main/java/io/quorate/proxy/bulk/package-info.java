/** Import and export of rows, in constant memory. */
@NullMarked
package io.quorate.proxy.bulk;

import org.jspecify.annotations.NullMarked;
