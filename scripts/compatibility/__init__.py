"""The parts of scripts/check-compatibility: for each interface, its facts and what breaks it."""
