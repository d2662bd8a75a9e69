"""Real records by name: `load("laser")`, `load("soyang")`, `load("USGS-02232400")`."""

from chaoslib.datasets.catalogue import catalogue, load
from chaoslib.datasets.sources import open_source, own_folder

__all__ = ["catalogue", "load", "open_source", "own_folder"]
