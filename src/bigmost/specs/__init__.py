"""Specs: immutable descriptions of results, with their keys and paths."""
