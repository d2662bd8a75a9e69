"""Tests of independence and of chaos."""
