"""Every built-in system, by name."""

from chaoslib.series import settings
from chaoslib.systems.paper import PAPER_SYSTEMS
from chaoslib.systems.system import System

SYSTEMS = {system.name: system for system in PAPER_SYSTEMS}


def lookup(system: str | System) -> System:
    return system if isinstance(system, System) else SYSTEMS[settings.choice("system", system, SYSTEMS)]
