"""An invented article of 40 claims on 10 subjects, and a web in which half the subjects need a page read."""

from tests.world import PLACES, page

_KINDS = ["footbridge", "Library", "Observatory", "Aquarium", "Velodrome"]
_TALK = (
    "I think that anyone with a free afternoon and a pair of good shoes should go and see it, "
    "because I love the way it looks when the sun is low and the streets around it have gone quiet, "
    "and I hope that you will like it as much as I do when you finally get there yourself, "
    "whether you come alone or with all of your friends."
)


def _facts(number, wrong=False):
    return [
        f"opened in {1961 + 5 * number}",
        f"cost ${12 + 3 * number + 20 * wrong} million",
        f"employs {31 + 7 * number} people",
        f"had {210 + 13 * number},000 visitors in 2024",
    ]


SUBJECTS = [f"{place} {_KINDS[number % 5].title()}" for number, place in enumerate(PLACES[:10])]
WRONG = 4
"""Every third subject's cost is misstated."""
ARTICLE = "\n\n".join(
    " ".join([*(f"The {name} {fact}." for fact in _facts(number, wrong=number % 3 == 0)), _TALK])
    for number, name in enumerate(SUBJECTS)
)


def article_web():
    pages = []
    for number, name in enumerate(SUBJECTS):
        facts = " ".join(f"It {fact}." for fact in _facts(number))
        filler = "\n\n".join(f"Tour {n} leaves from the east gate and is free for children." for n in range(40))
        snippet = f"Plan your trip to the {name}: directions, tickets and history ..." if number % 2 else facts
        text = f"# {name}\n\n{filler}\n\n## History of the {name}\n\n{facts}"
        place = name.split()[0]
        pages.append(page(f"{place.lower()}.example", facts, name, snippet=snippet, page=text, only_for=place))
    return pages
