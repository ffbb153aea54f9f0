package io.quorate.protocol.dispute;

import io.quorate.protocol.Hash;
import io.quorate.protocol.light.VerifiedHeader;

/** The one block that a claim or an alarm is about. */
public record BlockRef(String chainId, long height, Hash hash) {
  public static BlockRef of(VerifiedHeader header) {
    return new BlockRef(header.header().getChainId(), header.height(), header.hash());
  }
}
