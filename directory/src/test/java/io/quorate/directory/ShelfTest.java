package io.quorate.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.SigningKey;
import io.quorate.proxy.directory.Card;
import io.quorate.proxy.directory.Fact;
import io.quorate.proxy.directory.Term;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShelfTest {
  private final SigningKey key = SigningKey.generate(new SecureRandom());
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Shelf shelf = new Shelf(() -> now);
  private final Card card =
      Card.sign(
          List.of(
              new Fact("diskSpace", "12000000000", List.of("host"), 10),
              new Fact("chain", "c.shard-2", List.of("shard-2"), 0)),
          now,
          Duration.ofSeconds(15),
          key);

  @Test
  void aCardExpiresAndCannotBeSentAgain() {
    shelf.take(card, () -> {});
    now = now.plusSeconds(14);
    assertThat(shelf.counts())
        .containsOnlyKeys(
            "diskSpace",
            "host",
            "diskSpace=host",
            "chain",
            "chain=c.shard-2",
            "shard-2",
            "chain=shard-2");
    now = now.plusSeconds(1);
    assertThatThrownBy(() -> shelf.take(card, () -> {})).hasMessageContaining("no newer");
    assertThat(shelf.live()).isEmpty();
    now = now.plusSeconds(60);
    assertThatThrownBy(() -> new Shelf(() -> now).take(card, () -> {}))
        .hasMessageContaining("clock");
  }

  @ParameterizedTest
  @CsvSource({
    "diskSpace>10G,true",
    "diskspace>10G,true",
    "diskSpace > 12 GB,false",
    "diskSpace>=12g,true",
    "diskSpace<11.2Gi,true",
    "diskSpace=12G,true",
    "chain=shard-2,true",
    "chain==shard-1,false",
    "chain!=shard-2,false",
    "host,true",
    "gpu,false",
    "gpu!=1,false",
    "chain>1,false"
  })
  void conditionsMeanWhatTheySay(String condition, boolean holds) {
    assertThat(Term.allHold(Term.parse(List.of(condition)), card)).isEqualTo(holds);
  }
}
