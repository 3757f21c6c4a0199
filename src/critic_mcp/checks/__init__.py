"""What code can settle exactly, whoever judges."""
