"""Size adjectives (Pezzelle and Fernández 2019)."""
