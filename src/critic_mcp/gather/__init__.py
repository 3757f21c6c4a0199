"""The loop that gathers evidence."""
