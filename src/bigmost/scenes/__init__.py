"""Objects, placement and drawing, shared by both studies."""
