"""A baseline: a fact on each line, as `KEY: VALUE` or a bare `KEY`, sorted by key."""

from pathlib import Path

Facts = dict[str, str]

HEADING = "# Written by scripts/check-compatibility --update.\n"


def read(path: Path) -> Facts:
    lines = path.read_text(encoding="utf-8").splitlines()
    parts = (line.partition(": ") for line in lines if line and not line.startswith("#"))
    return {key: value for key, _, value in parts}


def write(path: Path, facts: Facts) -> None:
    lines = (f"{key}: {value}\n" if value else f"{key}\n" for key, value in sorted(facts.items()))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEADING + "".join(lines), encoding="utf-8")


def grouped(facts: Facts) -> dict[str, Facts]:
    """Gathers the facts whose keys are `OWNER > PART` under each owner, by part."""
    owners: dict[str, Facts] = {}
    for key, value in facts.items():
        owner, _, part = key.partition(" > ")
        parts = owners.setdefault(owner, {})
        if part:
            parts[part] = value
    return owners
