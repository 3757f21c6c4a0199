"""Public catalogues of scholarly works, one a file. None needs a key."""
