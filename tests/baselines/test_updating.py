"""When the checker writes baselines, and when it does not."""

from stand_in import ProgramTest, text


class Updating(ProgramTest):
    def test_a_check_writes_nothing(self) -> None:
        before = self.baselines()
        self.fields("Lease")["region"] = text()
        self.assertIn("+ @Lease > region", self.expect(1))
        self.assertEqual(self.baselines(), before)

    def test_an_addition_is_protected_once_it_is_recorded(self) -> None:
        self.fields("Lease")["region"] = text()
        self.expect(0, "--update")
        del self.fields("Lease")["region"]
        self.expect_breaks("tenant-api", "reply field Lease.region is gone")

    def test_one_break_stops_every_update_until_it_is_allowed(self) -> None:
        before = self.baselines()
        self.fields("Lease")["region"] = text()
        del self.commands["logout"]
        self.assertIn("--allow-breaks", self.expect(1, "--update"))
        self.assertEqual(self.baselines(), before)
        self.assertIn("`sublet logout` is gone", self.expect(0, "--update", "--allow-breaks"))
        self.assertEqual(self.expect(0), "")

    def test_allowing_breaks_does_not_quieten_a_check(self) -> None:
        del self.commands["logout"]
        self.assertIn("--allow-breaks needs --update", self.expect(2, "--allow-breaks"))

    def test_a_missing_baseline_is_stale(self) -> None:
        (self.folder / "baselines" / "commands.txt").unlink()
        self.expect_only_stale()

    def test_a_program_that_fails_changes_nothing(self) -> None:
        before = self.baselines()
        for script, complaint in [("exit 3", "exit status 3"), ("echo hi", "did not print JSON")]:
            self.program.write_text(f"#!/bin/sh\n{script}\n")
            self.assertIn(complaint, self.expect(2, "--update", "--allow-breaks"))
        self.assertEqual(self.baselines(), before)
