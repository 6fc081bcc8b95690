"""Plants each change to the commands and the settings."""

from stand_in import ProgramTest, option


class CommandChanges(ProgramTest):
    def expect_named(self, *breaks: str) -> None:
        self.expect_breaks("commands", *(f"`sublet volumes copy`: {each}" for each in breaks))

    def test_a_command_is_gone(self) -> None:
        del self.commands["logout"]
        self.expect_breaks("commands", "the command `sublet logout` is gone")

    def test_a_flag_a_spelling_and_a_positional_are_gone(self) -> None:
        del self.options["json"], self.options["to"]
        self.options["name"]["names"].remove("-n")
        self.expect_named("--json is gone", "-n is gone", "TO is gone")

    def test_options_are_required(self) -> None:
        self.options["name"]["kind"] = self.options["to"]["kind"] = "required"
        self.options.update(org=option("required", "--org"), at=option("required", "PLACE"))
        self.expect_named("-n became required", "--name became required", "TO became required",
                          "--org is new and required", "PLACE is new and required")

    def test_a_flag_takes_a_value_or_the_reverse(self) -> None:
        self.options["json"]["kind"] = "optional"
        self.options["size"]["kind"] = "flag"
        self.expect_named("--json now takes a value", "--size no longer takes a value")

    def test_an_option_cannot_be_repeated(self) -> None:
        self.options["label"]["kind"] = "optional"
        self.expect_named("--label can no longer be repeated")

    def test_positionals_are_reordered(self) -> None:
        self.options["from"] = self.options.pop("from")
        self.expect_named("FROM moved from position 1 to 2", "TO moved from position 2 to 1")

    def test_a_positional_is_put_before_another(self) -> None:
        self.options.update(via=option("optional", "VIA"), to_again=self.options.pop("to"))
        self.expect_named("TO moved from position 2 to 3")

    def test_a_setting_is_gone_from_one_file(self) -> None:
        self.settings["agent"].remove("data")
        self.expect_breaks("settings", "the agent's setting data is gone")

    def test_additions_break_nothing(self) -> None:
        self.commands["login"] = {"url": option("required", "URL")}
        self.options.update(wait=option("flag", "--wait"), rest=option("repeated", "MORE"))
        self.options["size"] = option("optional", "-s", "--size")
        self.options["name"]["kind"] = "repeated"
        self.expect_only_stale()

    def test_a_new_setting_breaks_nothing(self) -> None:
        self.settings["agent"].append("server")
        self.expect_only_stale()
