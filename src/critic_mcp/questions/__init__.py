"""Read a question by rule."""
