"""Plain BM25 over titles and texts. It shares no code with the product."""

import heapq
import math
import re
from collections import Counter, defaultdict


def words(text):
    return re.findall(r"\w+", text.lower())


class Bm25:
    def __init__(self, entries):
        self.entries = entries
        counted = [Counter(words(f"{entry.get('title', '')} {entry['text']}")) for entry in entries]
        average = sum(counts.total() for counts in counted) / max(1, len(counted))
        self._postings = defaultdict(list)
        for number, counts in enumerate(counted):
            norm = 1.2 * (0.25 + 0.75 * counts.total() / (average or 1))
            for word, count in counts.items():
                self._postings[word].append((number, count * 2.2 / (count + norm)))

    def weight(self, word):
        found = len(self._postings.get(word, ()))
        return math.log(1 + (len(self.entries) - found + 0.5) / (found + 0.5))

    def top(self, query, count):
        scores = defaultdict(float)
        for word in dict.fromkeys(words(query)):
            weight = self.weight(word)
            for number, strength in self._postings.get(word, ()):
                scores[number] += weight * strength
        return [self.entries[number] for number in heapq.nlargest(count, scores, key=scores.get)]
