"""Real records by name: `load("laser")`, `load("soyang")`, `load("USGS-02232400")`."""

from chaoslib.datasets.catalogue import catalogue, load

__all__ = ["catalogue", "load"]
