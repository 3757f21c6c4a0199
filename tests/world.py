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
