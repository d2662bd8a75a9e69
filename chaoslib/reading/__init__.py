"""From a file as it was downloaded or typed to a series."""
