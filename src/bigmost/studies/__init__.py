"""A study knows scenes and sentences, not torch."""
