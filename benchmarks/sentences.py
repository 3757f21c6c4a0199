"""Where the benchmarks cut sentences: with no code of the product's, so that every release gets the same ones."""

import re

SENTENCE = re.compile(r"\S(?:[^\n]*?(?:[.!?][\"”')]?(?=\s+[^a-z\s])|(?=\n|\Z)))")
