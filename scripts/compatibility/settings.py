"""The settings of the configuration files. A fact is a bare `server listeners.tenant.address`."""

from collections.abc import Iterator

from .facts import Facts


def facts_of(settings: dict[str, list[str]]) -> Facts:
    return {f"{file} {name}": "" for file, names in settings.items() for name in names}


def breaks(old: Facts, new: Facts) -> Iterator[str]:
    for key in old.keys() - new.keys():
        file, _, name = key.partition(" ")
        yield f"the {file}'s setting {name} is gone"
