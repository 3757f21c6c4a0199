"""A small invented web."""

PLACES = [
    "Velmora",
    "Karsk",
    "Odrin",
    "Tessaly",
    "Brannock",
    "Ylmar",
    "Quenby",
    "Sarnath",
    "Dovrek",
    "Ilmen",
    "Corvale",
    "Nuvik",
]


def page(host, text, title="", path="page", **more):
    return {"url": f"https://{host}/{path}", "title": title, "text": text, **more}


def opened(place, year=2019):
    return f"The {place} footbridge opened in {year}."


def bridges(count=None):
    """Each is found only by a search for its own place."""
    return [
        page(f"{place.lower()}.example", opened(place), f"{place} footbridge", only_for=place)
        for place in PLACES[:count]
    ]


def claims(count):
    return [opened(place) for place in PLACES[:count]]


def verdicts(result):
    return [claim["verdict"] for claim in result["claims"]]


def evidence_in(result):
    return [*result.get("evidence", ()), *(item for claim in result.get("claims", ()) for item in claim["evidence"])]


_FACTS = ["opened in 2019", "is 412 metres long", "cost $4 million", "has 2 towers"]
_BY_SUBJECT = {
    place: [f"The {place} footbridge {fact}." for fact in _FACTS[:count]]
    for place, count in zip(PLACES, (4, 3, 3), strict=False)
}
TEN_CLAIMS = " ".join(sentence for facts in _BY_SUBJECT.values() for sentence in facts)


def ten_claims_web(long_pages=False):
    """A page for each subject of TEN_CLAIMS, in other words. A long page hides its facts from the snippet."""
    pages = []
    for place in _BY_SUBJECT:
        facts = "It opened in 2019. It is 412 metres long. It cost $4 million. It has 2 towers."
        filler = "".join(f"Walkers cross footbridge number {n} of the valley on market days. " for n in range(3200))
        more = {"text": f"All about the {place} footbridge.", "page": f"{filler}\n\n{facts}"} if long_pages else {}
        pages.append(page(f"{place.lower()}.example", facts, f"{place} footbridge", only_for=place) | more)
    return pages
