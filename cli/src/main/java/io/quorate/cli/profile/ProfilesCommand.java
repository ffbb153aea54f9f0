package io.quorate.cli.profile;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.protocol.Printable;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "profiles",
    description = "List your profiles, or choose the one that commands use.",
    footer = {"  quorate profiles", "  quorate profiles --use local"})
public final class ProfilesCommand extends Action {
  @Option(
      names = "--use",
      order = 1,
      paramLabel = "NAME",
      description = "Make this profile the current one.")
  @Nullable String chosen;

  @Override
  protected Exit run(Report report) {
    Home home = home();
    if (chosen != null) {
      home.existingProfile(chosen);
      home.useProfile(chosen);
    }
    ArrayNode profiles = report.json().putArray("profiles");
    for (String name : home.profileNames()) {
      String chain = Profile.read(home.profile(name)).trust().chainId();
      boolean current = name.equals(home.currentProfile());
      profiles.addObject().put("name", name).put("chain", chain).put("current", current);
      report.line("PROFILE", name + " " + Printable.of(chain) + (current ? " (current)" : ""));
    }
    return report.ok();
  }
}
