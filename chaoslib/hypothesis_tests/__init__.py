"""Tests against a null hypothesis: BDS, surrogates and their rank test, the 0-1 test and the Chaos Decision Tree."""
