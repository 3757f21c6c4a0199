"""Read a price list, whose plans come as cards of short lines: "Team", "$14", "per seat", "Audit logs"."""

from collections.abc import Callable, Sequence

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.cues import cue
from critic_mcp.questions.kinds import fitting_figures

PageOf = Callable[[Source], Sequence[Passage]]
_FRAGMENT = 10
"""The most words in a line that needs its card to be understood."""
_LABEL = 3
_ABOVE_A_PRICE = 6
_BELOW_A_PRICE = 25


def is_fragment(passage: Passage) -> bool:
    return not passage.cell and len(passage.text.split()) <= _FRAGMENT and not passage.text.endswith((".", "!", "?"))


def is_priced(passage: Passage) -> bool:
    """Whether the line is a price tag: it opens with a price, or with "from" and one."""
    prices = fitting_figures("price", passage.text, passage.language) if is_fragment(passage) else []
    if not prices:
        return bool(cue("price_on_request", passage.language).fullmatch(passage.text))
    before = passage.text[: prices[0].start].strip()
    return not before or bool(cue("price_from", passage.language).fullmatch(before))


def card(passage: Passage, page_of: PageOf) -> list[Passage]:
    """The passage with the lines that give it its meaning, in reading order."""
    page, place = page_of(passage.source), passage.place
    if place >= len(page) or page[place] is not passage:
        return [passage]
    above = page[place - 1] if place else None
    if above and above.text.endswith("?"):
        return [above, passage, *([passage.after] if passage.after and len(passage.text.split()) < 3 else [])]
    if not is_fragment(passage):
        return [passage]
    label = plan_label(passage, page)
    if not label and above and is_fragment(above) and passage.text[0].isdigit() and not above.text[0].isdigit():
        label = above  # "Storage", then "10 GB".
    return [*([label] if label and label.start != _section(passage) else []), passage, *rest_of(passage, page)]


def rest_of(passage: Passage, page: Sequence[Passage]) -> list[Passage]:
    """The lines that go on from a price, such as "per seat" and "Billed yearly"."""
    rest = []
    for line in page[passage.place + 1 : passage.place + 3] if is_priced(passage) else ():
        goes_on = line.text[0].islower() or cue("price_terms", line.language).match(line.text) or line.text[0] == "/"
        if not (goes_on and is_fragment(line)) or is_priced(line):
            break
        rest.append(line)
    return rest


def plan_label(passage: Passage, page: Sequence[Passage]) -> Passage | None:
    """The name at the top of the line's card: the heading or the short line above the card's price."""
    if not is_fragment(passage):
        return None
    section = _section(passage)
    above = [line for line in page[max(0, passage.place - _BELOW_A_PRICE) : passage.place + 1] if not line.cell]
    tags = [line for line in above if _section(line) == section and is_priced(line)]
    lines = page[max(0, tags[-1].place - _ABOVE_A_PRICE) : tags[-1].place] if tags else []
    names = [line for line in reversed(lines) if _could_name_a_plan(line)]
    heading = next((line for line in names if line.start == section), None)
    plain = next((line for line in names if _section(line) == section), None)
    return heading or plain


def plan_of(passage: Passage, page_of: PageOf) -> str:
    """The plan that a line or a cell is about, if any."""
    if passage.cell:
        return passage.cell.subject
    label = plan_label(passage, page_of(passage.source))
    return label.text if label else ""


def _section(passage: Passage) -> int | None:
    """Where the passage's heading starts."""
    return next((line.start for line in reversed(passage.ancestry) if line.kind == "heading"), None)


def _could_name_a_plan(line: Passage) -> bool:
    plain = is_fragment(line) and len(line.text.split()) <= _LABEL and line.text[0].isupper() and not is_priced(line)
    return plain and not any(cue(name, line.language).search(line.text) for name in ("no_plan_name", "price_terms"))
