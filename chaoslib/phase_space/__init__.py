"""State spaces rebuilt from one variable, and the searches in them that every method shares."""
