"""A Word document is read as Word shows it."""

import pytest

from tests.documents.formats.reading import lines, place, read
from tests.samples import changed, word


def test_a_word_document_is_read_with_its_changes_accepted():
    body = """<p>{The mill was }<ins>{not }</ins>{sold in }
        <del><r><delText>1907</delText></r></del><ins>{1975}</ins>{.}</p>
        <p><moveFrom>{Gone. }</moveFrom><moveTo>{It cost $40}</moveTo>
        <r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>
        <r><rPr><strike/></rPr><t>9</t></r><r><rPr><vanish/></rPr><t>9</t></r></p>
        <sdt><sdtContent><p>{The fee is }<fldSimple>{$5}</fldSimple></p></sdtContent></sdt>
        <p><r><pict><txbxContent><p>{Boxed.}</p></txbxContent></pict></r></p>
        <tbl><tr><tc><tbl><tr><tc><p>{Town}</p></tc><tc><p>{Pier}</p></tc></tr>
        <tr><tc><tcPr><vMerge val="restart"/></tcPr><p>{Karsk}</p></tc><tc><p>{East}</p></tc></tr>
        <tr><trPr><del/></trPr><tc><p>{Gone}</p></tc><tc><p>{North}</p></tc></tr>
        <tr><tc><tcPr><vMerge/></tcPr><p/></tc><tc><p>{West}</p></tc></tr></tbl></tc></tr></tbl>
        <p><r><object><OLEObject/></object></r></p>"""
    assert lines(word(body)) == [
        "The mill was not sold in 1975.",
        "It cost $40²",
        "The fee is $5",
        "Boxed.",
        "Town|Pier",
        "Karsk|East",
        "Karsk|West",
    ]
    document = read(word(body))
    assert place(document, "West").line == 7 and document.warnings[0].startswith("1 embedded object went unread")


def field(content):
    return f"<r><fldChar><ffData>{content}</ffData></fldChar></r>"


def run(look, text):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def item(text, list_id=1, depth=0):
    return f'<p><pPr><numPr><ilvl val="{depth}"/><numId val="{list_id}"/></numPr></pPr>{{{text}}}</p>'


def level(depth, style, pattern, more=""):
    return f'<lvl ilvl="{depth}">{more}<numFmt val="{style}"/><lvlText val="{pattern}"/></lvl>'


def test_strict_packages_broken_links_and_comments_are_read():
    data = word(
        '<p><pPr><pStyle val="h"/></pPr>{Mill}</p>', styles='<!-- x --><style styleId="h"><name val="Title"/></style>'
    )
    strict = changed(
        data,
        ("schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"),
        ("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
    )
    links = "".join(f'<Relationship Id="{to}" Type="a/header" Target="{to}"/>' for to in ("NULL", "#_top", "gone.xml"))
    broken = changed(data, ("</Relationships>", f"{links}</Relationships>"))
    assert lines(data) == lines(strict) == lines(broken) == ["# Mill"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (field('<checkBox><default val="0"/><checked/></checkBox>') + "{Has a lift.}", "☒ Has a lift."),
        (field('<checkBox><default val="1"/><checked val="0"/></checkBox>') + "{Has a lift.}", "☐ Has a lift."),
        (field('<checkBox><default val="1"/></checkBox>') + "{Has a lift.}", "☒ Has a lift."),
        ('<r><sym font="Wingdings" char="F0A8"/></r>{ Has a lift.}', "☐ Has a lift."),
        (run('<rFonts ascii="Wingdings 2"/>', "R") + "{ Has a lift.}", "☒ Has a lift."),
        (
            "{In }" + field('<ddList><result val="1"/><listEntry val="Cork"/><listEntry val="Riga"/></ddList>'),
            "In Riga",
        ),
        ("{In }" + field('<ddList><listEntry val="Cork"/><listEntry val="Riga"/></ddList>'), "In Cork"),
        (run('<rFonts ascii="Symbol"/>', "a³") + '{5 }<r><sym font="Symbol" char="F06D"/></r>{m}', "α≥5 µm"),
        ("{$40}" + run('<position val="8"/>', "2"), "$40²"),
        ("{Paid.}" + run('<color val="FFFFFF"/>', "Free."), "Paid."),
        ('<pPr><shd fill="000080"/></pPr>' + run('<color val="FFFFFF"/>', "Free."), "Free."),
    ],
)
def test_fields_and_formatting_are_read_as_the_page_shows_them(content, expected):
    assert lines(word(f"<p>{content}</p>")) == [expected]


def test_automatic_numbers_are_written_out():
    levels = (
        level(0, "decimal", "%1.", '<start val="3"/>') + level(1, "decimal", "%1.%2") + level(2, "lowerRoman", "(%3)")
    )
    numbering = f"""<abstractNum abstractNumId="0">{levels}</abstractNum>
        <abstractNum abstractNumId="1">{level(0, "upperLetter", "Annex %1")}</abstractNum>
        <abstractNum abstractNumId="2">{level(0, "bullet", "☐")}{level(1, "bullet", "o")}</abstractNum>
        <num numId="1"><abstractNumId val="0"/></num><num numId="3"><abstractNumId val="1"/></num>
        <num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>
        <num numId="4"><abstractNumId val="2"/></num>"""
    styles = '<style styleId="h"><name val="heading 1"/><pPr><numPr><numId val="3"/></numPr></pPr></style>'
    body = item("Rent") + item("Monthly", depth=1) + item("Keys") + item("Two", depth=1) + item("Brass", depth=2)
    body += item("Spare", depth=1) + '<p><pPr><pStyle val="h"/></pPr>{Plans}</p>' + item("Cellar", 2) + item("Loft", 2)
    assert lines(word(body + item("Has a lift.", 4) + item("Old", 4, 1), numbering=numbering, styles=styles)) == [
        *("3. Rent", "   - 3.1 Monthly", "4. Keys", "   - 4.1 Two", "     - (i) Brass", "   - 4.2 Spare"),
        *("## Annex A Plans", "1. Cellar", "2. Loft", "- ☐ Has a lift.", "  - Old"),
    ]


def test_notes_captions_and_footers_reach_the_text():
    data = word(
        '<p>{It cost $40}<r><footnoteReference id="7"/></r>{ in all.}<r><endnoteReference id="7"/></r></p>'
        '<p>{Table }<fldSimple instr="SEQ Table">{1}</fldSimple>{: Sales rose 4%.}</p>',
        footnotes='<footnote id="7"><p>{Paid in 1998.}</p></footnote>',
        endnotes='<endnote id="7"><p>{Audited twice.}</p></endnote>',
        footer='<p>{Issued in May.}</p><p><fldSimple instr="PAGE">{2}</fldSimple></p>',
    )
    assert lines(data) == [
        *("It cost $40¹ in all.²", "Table 1: Sales rose 4%."),
        *("¹ Paid in 1998.", "² Audited twice.", "Issued in May."),
    ]
    assert place(read(data), "Audited").line == 1


def test_a_row_that_adds_up_those_above_is_marked():
    cells = [("{Site}", "{Staff}"), ("{Karsk}", "{4}"), ("{Both}", '<fldSimple instr=" =SUM(ABOVE) ">{4}</fldSimple>')]
    table = "".join(f"<tr><tc><p>{label}</p></tc><tc><p>{value}</p></tc></tr>" for label, value in cells)
    assert lines(word(f"<tbl>{table}</tbl>")) == ["Site|Staff", "Karsk|4", "Both ∑|4"]


def test_a_link_keeps_its_address_over_all_its_runs():
    data = word('<p>{See }<hyperlink r:id="out">{H}' + run('<vertAlign val="subscript"/>', "2") + "</hyperlink></p>")
    link = '<Relationship Id="out" Type="a/hyperlink" Target="https://a.example"/>'
    assert lines(changed(data, ("</Relationships>", f"{link}</Relationships>"))) == ["See [H₂](https://a.example)"]
