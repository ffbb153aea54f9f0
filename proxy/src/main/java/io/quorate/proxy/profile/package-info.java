/** What a user keeps on disk: profiles, keys and genesis files. */
@NullMarked
package io.quorate.proxy.profile;

import org.jspecify.annotations.NullMarked;
