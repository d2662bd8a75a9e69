"""The one input gate, the time axis, screening, and trends."""
