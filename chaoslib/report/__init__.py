"""One record as one page."""
