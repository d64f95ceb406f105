"""The meaning of "most" (Kuhnle and Copestake)."""
