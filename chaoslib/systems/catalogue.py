"""Every built-in system, by name."""

from chaoslib import settings
from chaoslib.systems.delays import DELAY_SYSTEMS
from chaoslib.systems.flows import FLOWS
from chaoslib.systems.maps import MAPS
from chaoslib.systems.paper import PAPER_SYSTEMS
from chaoslib.systems.system import System
from chaoslib.systems.unusual import UNUSUAL

SYSTEMS = {system.name: system for system in PAPER_SYSTEMS + FLOWS + MAPS + DELAY_SYSTEMS + UNUSUAL}


def lookup(system: str | System) -> System:
    return system if isinstance(system, System) else SYSTEMS[settings.choice("system", system, SYSTEMS)]
