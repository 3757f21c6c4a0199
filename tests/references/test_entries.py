"""Finding references in a text."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from critic_mcp.references import find
from critic_mcp.references.comparison import compare_with_record
from critic_mcp.sources.catalogues.client import work

TITLE = "Hedges slow the wind on coastal farms"
STYLES = {
    "APA": f"Okonjo, A., van der Lind, B. J., & Müller, C. (2021). {TITLE}. *Field Ecology*, 12(3), 45–67.",
    "Harvard": f"Okonjo, A. and Lind, B. (2021) '{TITLE}', Field Ecology, 12(3), pp. 45-67.",
    "IEEE": f'A. Okonjo, B. J. Lind, and C. Müller, "{TITLE}," Field Ecol., vol. 12, no. 3, pp. 45-67, Jun. 2021.',
    "IEEE, shortened": f'A. Okonjo et al., "{TITLE}," in Proc. Field Ecology, 2021.',
    "Vancouver": f"Okonjo A, Lind BJ, Müller C. {TITLE}. Field Ecol. 2021;12(3):45-67.",
    "Vancouver, one author": f"Okonjo A. {TITLE}. Field Ecol. 2021 Jun;12(3):45-67.",
    "Chicago": f"Okonjo, Ada, Bo J. Lind, and Cy Müller. “{TITLE}.” Field Ecology 12, no. 3 (2021): 45–67.",
    "Chicago note": f"Ada Okonjo and Bo Lind, “{TITLE},” Field Ecology 12 (2021): 45.",
    "Chicago book": f"Okonjo, Ada. {TITLE}. Karsk: Field Press, 2021.",
    "MLA": f'Okonjo, Ada, et al. "{TITLE}." Field Ecology, vol. 12, no. 3, 2021, pp. 45-67.',
    "ACL": f"Ada Okonjo, Bo Lind, and Cy Müller. 2021. {TITLE}. In Proceedings of Field Ecology, pages 45–67.",
    "plain": f"Ada Okonjo and Bo Lind. {TITLE}. Field Ecology, 12(3):45–67, 2021.",
    "Nature": f"Okonjo, A., Lind, B. J. & Müller, C. {TITLE}. Field Ecol. 12, 45–67 (2021).",
    "Springer": f"Okonjo, A., Lind, B.: {TITLE}. In: Field Ecology, pp. 45–67. Springer (2021)",
    "ACS": f"Okonjo, A.; Lind, B. J.; Müller, C. {TITLE}. Field Ecol. 2021, 12, 45–67.",
    "Harvard, with no stops": f"Okonjo, A & Lind, B 2021, '{TITLE}', Field Ecology, vol. 12, no. 3, pp. 45-67.",
    "Lancet": f"Okonjo AB, Lind BJ Jr, Müller C; Farm Trial Group. {TITLE}. Field Ecol 2021; 12: 45–67.",
    "chapter": f"Okonjo, A. (2021). {TITLE}. In I. Vale & J. Marwick (Eds.), Field ecology (pp. 45–67). Karsk Books.",
    "BibTeX": f'@article{{okonjo21,\n  title = {{{{H}}{TITLE[1:]}}},\n  author = "Okonjo, Ada and M{{\\"u}}ller, Cy",\n'
    "  journal = {Field Ecology}, year = 2021,\n}",
}


def written(text):
    return [text[slice(*entry.span)] for entry in find(text)]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("around", ["{}", "Hedges help.\n\n## References\n\n1. {}\n", "Hedges help.[^a]\n\n[^a]: {}\n"])
def test_a_reference_is_found_whole_in_any_style_and_place(style, around):
    text = around.format(STYLES[style])
    assert written(text) == [STYLES[style]] and find(text)[0].title == TITLE


@pytest.mark.parametrize(
    "name", ["Conceição e Costa", "Md. Anik Chowdhury", "M. Claire Windeyer", "Seung-min Ha", "Omar bin Said", "Leo U"]
)
@pytest.mark.parametrize(
    "form", ["Ada Okonjo, {}, and Bo Lind. 2021. {}. In Field.", "Okonjo, Ada, and {}. “{}.” 2021."]
)
def test_names_of_any_shape_lead_up_to_the_title(name, form):
    assert [entry.title for entry in find(form.format(name, TITLE))] == [TITLE]


def test_a_title_in_capitals_is_not_taken_for_names():
    [entry] = find("Yu Z, Trapp M. Fair and Efficient Hedges. Field Ecology. 2023.")
    assert entry.title == "Fair and Efficient Hedges"


@pytest.mark.parametrize("between", ["\n", "\r\n", "\n\n", "\n- "])
def test_each_entry_of_a_list_is_one_reference(between):
    entries = list(STYLES.values())
    assert written(f"**Works cited**{between}{between.join(entries)}\n\n# Annex\n\nIt rained (2021).") == entries


@pytest.mark.parametrize("indent", ["", "    "])
def test_wrapped_lines_stay_with_their_entry(indent):
    entries = [
        f"Okonjo, A., Lind, B.,\n{indent}& Müller, C. (2021). {TITLE}.\n{indent}Ecology.\n{indent}doi:10.1234/fe.1",
        f"Vale, Ida, and Jon Marwick. “Ponds and frogs on\n{indent}farms.” Pond Letters 3\n{indent}(2019): 1–9.",
    ]
    assert written("References\n" + "\n".join(entries)) == entries


@pytest.mark.parametrize(
    "sentence",
    [
        "Okonjo et al. (2021) found that hedges slow the wind.",
        "Okonjo, A. (2021) showed that hedges slow the wind.",
        "Hedges slow the wind (Okonjo & Lind, 2021). Ponds do not (Vale, 2019).",
        "John F. Kennedy was president. He visited Berlin (1963).",
        "J. K. Rowling wrote a novel about a wizard (1997).",
        "Ada Lind, Mayor of Karsk, was elected in 1998, 2002, and 2006.",
        "Paris, France. The games opened on July 26, 2024.",
        "Washington, D.C. Its population grew (2020).",
        'Ada Lind: "We opened the baths." (2021)',
        "- Velmora Footbridge (2019): The longest span in the valley.",
        'Ada Maria "Addy" Okonjo (born May 3, 1971) is a farmer. She grows barley.',
        "Okonjo et al. (2021): Hedges cut the wind by 30%.",
        "Apple, Inc. (2021). Revenue rose 33% to $365 billion.",
        'Okonjo et al. (2021), "Hedges and wind", found that the wind fell by 30%.',
        "A. Okonjo, B. Lind and C. Vale, three farmers, found that hedges help (2021).",
        "Storm Berit, 2005. Damage reached $2 billion. Over 30 barns were lost.",
        "- Karsk, Norway (2019). Population 1.2 million. Area 89 km².",
        "Figure A. Wind by region, 2021.",
        '- Ida Vale, "Frogs" (1975)',
        "## Sources\n\n- The council met on 3 May (2021) and approved 4 new lanes.",
        "Notes\n\n[^1]: The Maren tunnel is 9 km long (Vale, 2019).",
        "## Sources\n\nAll figures were collected in 2021 and agree with earlier work (Vale, 2019).",
        "## Sources\n\n[1] https://council.example/report",
        "The rate rose to 10.2500/day, a ratio of 10.1234/2.5.",
        "```\ncurl https://doi.org/10.1234/fe.1\n```",
    ],
)
def test_prose_and_code_are_no_reference(sentence):
    assert written(sentence) == []


@pytest.mark.parametrize(
    ("form", "kind", "value"),
    [
        ("(doi:10.1234/FE.2021.7).", "doi", "10.1234/fe.2021.7"),
        ("[here](https://doi.org/10.1016/S0140-6736(97)11096-0).", "doi", "10.1016/s0140-6736(97)11096-0"),
        ("<https://doi.org/10.1007/978-3\\_10>,", "doi", "10.1007/978-3_10"),
        ("https://a.example/content/10.1101/2021.01.04.425206v2.full.pdf", "doi", "10.1101/2021.01.04.425206"),
        ("arXiv:2103.00710v2 [cs.LG].", "arxiv", "2103.00710v2"),
        ("https://arxiv.org/pdf/astro-ph/0601001.pdf", "arxiv", "astro-ph/0601001"),
        ("(PMID: 31452104).", "pmid", "31452104"),
        ("https://pubmed.ncbi.nlm.nih.gov/31452104/", "pmid", "31452104"),
    ],
)
def test_an_identifier_in_a_sentence_is_a_reference_and_leaves_the_sentence_a_claim(form, kind, value):
    [entry] = find(f"Hedges slow the wind by 30%, as shown in {form} Ponds do not.")
    assert (entry.identifiers, entry.in_prose, entry.words) == ([(kind, value)], True, "")


@pytest.mark.parametrize("width", [55, 64, 72, 80, 100])
@pytest.mark.parametrize("indent", ["", "    "])
def test_a_bibliography_wrapped_at_any_width_keeps_its_entries(width, indent):
    styles = ["APA", "Harvard", "IEEE", "Vancouver", "chapter", "Lancet", "Nature", "ACS", "MLA"]
    entries = [textwrap.fill(STYLES[style], width, subsequent_indent=indent) for style in styles]
    assert written("References\n" + "\n".join(entries)) == entries


def test_a_first_line_of_full_names_starts_an_entry():
    names = "Vale, Ida, Jon T. Marwick, Eva Roth, Cy Dorn, Ada Okonjo, Ivo Strand, and Bo"
    entries = [STYLES["Vancouver"], f"{names}\nLind. “Ponds and frogs.” Pond Letters 3 (2019): 1–9."]
    assert written("References\n" + "\n".join(entries)) == entries


def test_entries_that_run_together_in_one_paragraph_are_told_apart():
    assert written(f"{STYLES['Harvard']} {STYLES['APA']}") == [STYLES["Harvard"], STYLES["APA"]]
    assert written(f"[^1]: The effect is small. See {STYLES['Chicago note']}") == [f"See {STYLES['Chicago note']}"]


@pytest.mark.parametrize("marker", ["7 ", "7.\t", "[7]"])
def test_a_number_is_the_label_however_it_is_set_off(marker):
    assert [(entry.label, entry.title) for entry in find(marker + STYLES["Vancouver"])] == [("7", TITLE)]


@pytest.mark.parametrize(
    "heading", ["VII. REFERENCES", "### 📚 Sources", "## References\n### Books", "<h2>Sources</h2>"]
)
def test_under_a_heading_an_entry_needs_no_person_and_no_year(heading):
    assert [entry.title for entry in find(f"{heading}\n\nOfwind (in press) {TITLE}. Karsk.")] == [TITLE]


def test_a_note_may_cite_a_book_with_no_place():
    note = "Ada Okonjo, Hedges of the North (Field Press, 2021), 52."
    assert written(f"[^1]: {note}") == [note]


def test_a_dash_stands_for_the_authors_above():
    entries = find(f"Works cited\n{STYLES['Chicago book']}\n———. Ponds and frogs. Karsk: Field Press, 2022.")
    assert entries[1].words.startswith("Okonjo, Ada. Ponds and frogs.")


@pytest.mark.parametrize("cut", ["10.1234/\nj.fe.2021-7", "10.1234/j.fe.\n  2021-7", "10.1234/j.fe.2021- 7"])
def test_a_doi_that_a_line_end_cut_is_read_whole(cut):
    [entry] = find(f"{STYLES['APA']} https://doi.org/{cut}")
    assert entry.identifiers == [("doi", "10.1234/j.fe.2021-7")] and entry.words.endswith("45–67.")
    assert find("It is in doi:10.1234/fe. 2021 was windy.")[0].identifiers == [("doi", "10.1234/fe")]


def test_a_footnote_may_hold_two_works_or_only_an_identifier():
    first, second = STYLES["Chicago note"][:-1], "Ida Vale, “Ponds and frogs,” Pond Letters 3 (2019): 1."
    text = f"[^1]: See {first}; {second}\n[^2]: PMID 31452104"
    assert written(text) == [f"See {first};", second, "PMID 31452104"]
    assert [(entry.label, entry.in_prose) for entry in find(text)] == [("^1", False), ("", False), ("^2", False)]


def test_bibtex_is_found_in_a_code_block_with_its_identifiers():
    text = "```bibtex\n@misc{k,\n title={Ponds}, author={Vale, I.}, eprint={2103.00710},\n doi={10.1234/a\\_1}}\n```"
    [entry] = find(text)
    assert (entry.label, entry.identifiers) == ("k", [("doi", "10.1234/a_1"), ("arxiv", "2103.00710")])


def test_the_comment_in_an_annotated_list_is_left_to_be_checked():
    entry = f"{STYLES['APA']} https://doi.org/10.1234/fe.1"
    assert written(f"- {entry}\n  It finds that hedges slow the wind by 30%.") == [entry]
    assert written(f"- {entry} — introduces a new windbreak.") == [entry]
    assert written(f"{STYLES['APA']}\nPonds double the frogs.") == [STYLES["APA"]]
    assert written(f"{STYLES['APA']} The study ran for 3 years.") == [STYLES["APA"]]


@pytest.mark.parametrize("around", ["Hedges help.\n{}", "Source: {}", "\\bibitem{{ok}} {}", "[1] {0} [2] {0}"])
def test_a_reference_is_told_from_what_shares_its_paragraph(around):
    assert set(written(around.format(STYLES["IEEE"]))) == {STYLES["IEEE"]}


@pytest.mark.parametrize(
    "unit", ["Ada Lind, ", "A. ", "Al de e ", "Lind A, ", "2021 ", "@a{b, c={", "10.1234/", "Lind, A. (2021);\n", "*a "]
)
def test_a_long_text_that_only_looks_like_references_has_none(unit):
    assert not [entry for entry in find(f"{unit * 300} in 2021\n\n{unit * 10_000}") if entry.words]


SCRAPS = ["\n", "\n\n", "# References\n", "- ", "[1] ", "; ", "doi:10.1234/a", "@a{b,title={", "}", "```", "“", "ßİ½ﬁ"]


@given(st.lists(st.sampled_from([*SCRAPS, *STYLES.values()]) | st.text(max_size=8), max_size=8))
def test_in_any_text_the_entries_are_in_order_apart_and_can_be_compared(pieces):
    text = f"{STYLES['APA']}\n\n{''.join(pieces)}"
    edges = [edge for entry in find(text) for edge in entry.span]
    assert edges[:2] == [0, len(STYLES["APA"])] and edges == sorted(edges) and edges[-1] <= len(text)
    record = work(TITLE, [("Ada", "Okonjo")], [2021], ["Field Ecology"])
    comparisons = [compare_with_record(entry, record, True) for entry in find(text)]
    assert comparisons[0].same
