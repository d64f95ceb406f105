"""Typed settings. Importing this package loads neither numpy nor torch."""
