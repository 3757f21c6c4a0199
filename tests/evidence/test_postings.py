"""Finding the passages that share the most terms."""

import random
from collections import Counter

from critic_mcp.evidence.postings import Postings


def test_passages_come_in_the_order_of_a_full_count_while_more_are_added():
    chance, postings, terms = random.Random(1), Postings(), list("abcdef")
    for number in range(300):
        postings.add(number, chance.sample(terms, chance.randint(1, 5)))
        wanted = chance.sample(terms, chance.randint(2, 6))
        counts = Counter(found for term in wanted for found in postings.of(term))
        assert list(postings.sharing_most(wanted)) == [found for found, _ in counts.most_common()]
    assert len(counts) > 100
