"""The outline that references have in every style: names first, a title after them, and a year somewhere."""

import re

from critic_mcp.documents.inline import read_inline
from critic_mcp.languages.cues import wording
from critic_mcp.references.identifiers import with_whole_identifiers, without_identifiers

YEAR = r"(?:1[5-9]|20)\d\d"
CAPITAL = r"[^\W\d_a-zß-ÿ]"
AND = rf"(?:{wording('and_word', None)}|&|…|\.\.\.|\. \. \.)"
ET_AL = rf"(?:{wording('and_others', None)}|et\. al\.?)"
SAME_AUTHORS = r"(?:[—–-]{3,}|[—⸺⸻]+)"
"""The dash that stands for the authors of the entry above."""
PARTICLE = r"(?:[dv][aeiou][lnrs]?|l[ae]|te[nr]|bin|[ae]l|[eyd])(?![^\W_])"
WORD = rf"(?:(?:{PARTICLE}[-'’])?{CAPITAL}[\w'’\u0300-\u036f-]*+|{PARTICLE})"
INITIALS = r"[^\W\d]\.(?:[- ]?[^\W\d]\.){0,4}+"
SURNAME = rf"{WORD}(?: {WORD}){{0,3}}"
_NAMES = rf"(?={WORD})(?:(?>{ET_AL}|{AND}(?= )|[^\W\d]\w?\.-?|{WORD})(?:[,;]? )??)+?"
"""Capitalised words and initials, with no full stop but an initial's."""
VANCOUVER = rf"{WORD}(?: {WORD}){{0,3}}? (?:[a-z]?{CAPITAL}){{1,4}}\b(?: Jr| 2nd| 3rd)?"
_NO_YEAR = rf"\((?i:{wording('undated', None)})\)"
_AUTHORS = (
    SAME_AUTHORS,
    rf"{VANCOUVER}(?:, {VANCOUVER})++(?:,? {ET_AL})?(?:; [\w -]+(?=\. ))?(?!,)",  # Okonjo A, Lind BJ; Farm Group. Title
    rf"{_NAMES}(?=[.,]? (?:\(?{YEAR}|{_NO_YEAR})|(?:[.,]|(?<=\.)) [“\"‘'«„])",  # Up to a year or a quoted title
    rf"(?:(?:[,;] |,? {AND} )?{SURNAME}, {INITIALS})++(?:,? {ET_AL})?(?!,)",  # Okonjo, A., Lind, B. Title
    rf"{VANCOUVER}(?:,? {ET_AL})?(?=\. (?!{WORD}(?: {AND} {SURNAME})?[,.]))",  # Okonjo A. Title
    rf"{WORD}, {WORD} {INITIALS}(?= {WORD} (?!{AND} )\w)",  # Okonjo, Ada B. Title
    rf"{_NAMES}(?:(?<=\w{{3}})(?=\. )|(?<=\bal\.)|(?<=\w\w)(?=\. \w+ [a-z]{{4}}))",  # Ada Okonjo and Bo Lind. Title
    rf"(?:(?:, |,? {AND} )?{INITIALS} {SURNAME})++|{_NAMES}(?=, )",  # A. Okonjo, B. Lind, Title
)
OPENING = re.compile(
    rf"(?P<authors>{'|'.join(_AUTHORS)})"
    rf"(?P<year>[.,]? (?:\({YEAR}[a-z]?(?:, [\w –-]+|/\d+)?\)|{YEAR}[a-z]?|{_NO_YEAR}))?"
    rf"(?P<gap>[.,:]? | [–—-] )(?!{YEAR}\W)(?=[“\"‘'«„\[\d]|[a-z]*{CAPITAL})"
)
"""What stands before the title."""
TITLE = re.compile(
    r"[“\"‘'«„](?P<quoted>.+?)(?:[.,?!][”\"’'»“]|[”\"’'»“](?:[.,]| \(|$))"
    rf"|(?P<plain>.+?)(?:(?<!\W{CAPITAL})[.?!] |[.?!] (?![a-z])|, in: | [–—] |\.?$)"
)
DATE = re.compile(
    rf"(?:\(|[.,;][”\"]? |[A-Z] )(?:{CAPITAL}\w+\.? (?:\d\d?, )?)?{YEAR}[a-z]?(?:[.;:),]| [A-Z]|$)"
    rf"|{YEAR}; ?\d|{_NO_YEAR}"
)
"""A year that is set off as references set it off."""
_ITALICS = re.compile(r"(?<![\w*])(?<!\w )([*_])(?=\w)(?!et al)([^*_]{1,400})\1(?![\w*])")
_SEE = re.compile(rf"^(?i:{wording('before_a_source', None)}) ")


def plain_reference(raw: str) -> str:
    """The text on one line, without markup, identifiers or "see". A title in italics gets quotation marks instead."""
    quoted = _ITALICS.sub(r"“\2”", with_whole_identifiers(raw).replace("``", "“").replace("''", "”"))
    words = read_inline(quoted)[0]
    return _SEE.sub("", without_identifiers(words).strip(" ,;"))


def has_initials(authors: str) -> bool:
    """Whether names are written as only references write them: "Lind, B.", "Lind BJ, Vale I" or "Lind et al."."""
    return bool(
        re.search(rf"\w, {CAPITAL}\.(?!{CAPITAL}\.$)|^{INITIALS}.+ {CAPITAL}\.|{ET_AL}|^{SAME_AUTHORS}", authors)
        or re.match(rf"{VANCOUVER}, {VANCOUVER}", authors)
    )
