"""Sources of answers to test items."""
