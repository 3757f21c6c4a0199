"""What the reasoners and the search providers share of the model vendors: a client, and reading their replies."""
