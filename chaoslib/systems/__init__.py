"""Dynamical systems whose behaviour is known from their equations."""

from chaoslib.systems.catalogue import SYSTEMS
from chaoslib.systems.kuramoto_sivashinsky import kuramoto_sivashinsky
from chaoslib.systems.paper import PAPER_SYSTEMS
from chaoslib.systems.simulation import simulate, sources, trajectory, verify
from chaoslib.systems.system import System

__all__ = ["PAPER_SYSTEMS", "SYSTEMS", "System", "kuramoto_sivashinsky", "simulate", "sources", "trajectory", "verify"]
