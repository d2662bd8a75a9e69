"""Chaotic, regular, stochastic or inconclusive."""
