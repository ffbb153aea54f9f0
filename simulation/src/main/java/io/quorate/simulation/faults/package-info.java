/** What goes wrong in a run: crashes, broken links, wrong clocks, and nodes that lie. */
@NullMarked
package io.quorate.simulation.faults;

import org.jspecify.annotations.NullMarked;
