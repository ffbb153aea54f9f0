/** Makes receipts, checks them offline, and says in words what they prove. */
@NullMarked
package io.quorate.evidence.receipt;

import org.jspecify.annotations.NullMarked;
