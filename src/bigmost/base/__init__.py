"""Errors, file I/O, hashing and other utilities with no dependency on the rest of bigmost."""
