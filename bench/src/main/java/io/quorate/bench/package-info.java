/** Benchmarks, each beside its baseline in the same run. bench/run starts them. */
@NullMarked
package io.quorate.bench;

import org.jspecify.annotations.NullMarked;
