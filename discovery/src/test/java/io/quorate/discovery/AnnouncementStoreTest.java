package io.quorate.discovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.SigningKey;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.discovery.SearchTerm;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnnouncementStoreTest {
  private final SigningKey key = SigningKey.generate(new SecureRandom());
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final AnnouncementStore store = new AnnouncementStore(() -> now);
  private final Announcement announcement =
      Announcement.sign(
          List.of(
              new NodeAttribute("diskSpace", "12000000000", List.of("host"), 10),
              new NodeAttribute("chain", "c.shard-2", List.of("shard-2"), 0)),
          now,
          Duration.ofSeconds(15),
          key);

  @Test
  void aCardExpiresAndCannotBeSentAgain() {
    store.take(announcement, () -> {});
    now = now.plusSeconds(14);
    assertThat(store.counts())
        .containsOnlyKeys(
            "diskSpace",
            "host",
            "diskSpace=host",
            "chain",
            "chain=c.shard-2",
            "shard-2",
            "chain=shard-2");
    now = now.plusSeconds(1);
    assertThatThrownBy(() -> store.take(announcement, () -> {})).hasMessageContaining("no newer");
    assertThat(store.live()).isEmpty();
    now = now.plusSeconds(60);
    assertThatThrownBy(() -> new AnnouncementStore(() -> now).take(announcement, () -> {}))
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
    assertThat(SearchTerm.allHold(SearchTerm.parse(List.of(condition)), announcement))
        .isEqualTo(holds);
  }
}
