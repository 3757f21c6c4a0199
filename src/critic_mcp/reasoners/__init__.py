"""What judges the evidence."""
