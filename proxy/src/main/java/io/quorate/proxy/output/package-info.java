/** The JSON that the command line and the gateway both give. */
@NullMarked
package io.quorate.proxy.output;

import org.jspecify.annotations.NullMarked;
