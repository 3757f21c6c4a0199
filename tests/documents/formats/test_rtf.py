"""Rich Text is read as a word processor shows it."""

from tests.documents.formats.reading import lines


def test_rich_text_gives_its_words_and_tables():
    text = r"{\rtf1\ansi{\fonttbl\f0 Arial;}Caf\'e9 {\strike $30}$20, 40{\super 2}\par "
    text += r"Plan\cell Seats\cell\row Pro\cell 3\cell\row}"
    assert lines(text) == ["Café $20, 40²", "Plan|Seats", "Pro|3"]


def test_symbols_numbers_footnotes_and_fields_are_read_as_shown():
    def field(kind, state, more=""):
        form = rf"\fftype{kind}\ffres{state}\ffdefres0{more}"
        return r"{\field{\*\fldinst{FORM {\*\formfield{" + form + r"}}}}{\fldrslt}}"

    text = r"{\rtf1\ansi{\fonttbl{\f0\fcharset0 Arial;}{\f3\froman\fcharset2\fprq2{\*\panose 0505}Symbol;}}"
    text += r"{\listtext 4.2\tab}Take 5 {\f3 m}g{\super\chftn{\footnote\pard\plain{\super\chftn} Set in 1998.}}.\par "
    text += field(1, 1) + r"Has a lift.\par " + field(1, 25) + r"Has a yard.\par In "
    text += field(2, 1, r"{\*\ffl Cork}{\*\ffl Riga}") + r", H\sub 2\nosupersub O.}"
    assert lines(text) == ["4.2 Take 5 µg¹.", "☒ Has a lift.", "☐ Has a yard.", "In Riga, H₂O.", "¹ Set in 1998."]
