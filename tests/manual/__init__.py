"""A package, so that its tests can share pages.py."""
