"""The command line. Each spelling of an option is a fact, and positionals are numbered:

    sublet keys create
    sublet keys create > --json: flag
    sublet keys create > 1: NAME required
"""

from collections.abc import Iterator
from typing import Any

from .facts import Facts, grouped


def facts_of(commands: list[dict[str, Any]]) -> Facts:
    facts: Facts = {}
    for command in commands:
        owner = f"sublet {command['path']}".strip()
        facts[owner] = ""
        position = 0
        for option in command["options"]:
            for name in option["names"]:
                if name.startswith("-"):
                    facts[f"{owner} > {name}"] = option["kind"]
                else:
                    position += 1
                    facts[f"{owner} > {position}"] = f"{name} {option['kind']}"
    return facts


def breaks(old: Facts, new: Facts) -> Iterator[str]:
    current = grouped(new)
    for command, options in grouped(old).items():
        if command not in current:
            yield f"the command `{command}` is gone"
            continue
        for text in option_breaks(options, current[command]):
            yield f"`{command}`: {text}"


def by_name(options: Facts) -> dict[str, tuple[str, str | None]]:
    """Gives each option's kind, and its position if it has one."""
    named: dict[str, tuple[str, str | None]] = {}
    for key, value in sorted(options.items()):
        if key.startswith("-"):
            named[key] = (value, None)
            continue
        name, _, kind = value.rpartition(" ")
        while name in named:  # As in `diff FILE FILE`.
            name += "'"
        named[name] = (kind, key)
    return named


def option_breaks(old_options: Facts, new_options: Facts) -> Iterator[str]:
    old, new = by_name(old_options), by_name(new_options)
    for name in old.keys() - new.keys():
        yield f"{name} is gone"
    for name, (kind, position) in new.items():
        if name not in old:
            if kind == "required":
                yield f"{name} is new and required"
            continue
        old_kind, old_position = old[name]
        if position != old_position:
            yield f"{name} moved from position {old_position} to {position}"
        if kind == old_kind:
            continue
        if old_kind == "flag":
            yield f"{name} now takes a value"
        elif kind == "flag":
            yield f"{name} no longer takes a value"
        elif kind == "required":
            yield f"{name} became required"
        elif old_kind == "repeated":
            yield f"{name} can no longer be repeated"
