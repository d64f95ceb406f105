"""Statistics, tables and the plot style."""
