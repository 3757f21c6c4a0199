"""Small files of each format, written as their programs write them."""

import io
import re
import zipfile

import openpyxl
from docx.oxml.ns import nsdecls


def pdf(*pages, more=""):
    """Each page is a line of text, or a drawing made with `at`, `rows`, `rule` and `box`. `more` is added to each."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for number, page in enumerate(pages):
        stream = at(72, 72, page) if isinstance(page, str) else "\n".join(page)
        fonts = "/Font<</F1 3 0 R/F2 <</Subtype/Type1/BaseFont/Symbol>>>>"
        resources = f"/MediaBox[0 0 612 792]/Resources<<{fonts}/ExtGState<</Faint<</ca 0.3>>>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}{more}/Contents {5 + 2 * number} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{body}{table}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()


PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def at(left, down, text, size=12):
    return f"BT /F1 {size} Tf {left} {792 - down} Td ({text}) Tj ET"


def rows(down, *lines, lefts=(72, 220, 320)):
    return [
        at(left, down + 18 * number, text)
        for number, line in enumerate(lines)
        for left, text in zip(lefts, line.split("|"), strict=False)
        if text
    ]


def rule(left, top, right, bottom):
    return f"{left} {792 - top} m {right} {792 - bottom} l S"


def box(left, top, width, height, colour="1 g", paint="f"):
    return f"q {colour} {left} {792 - top - height} {width} {height} re {paint} Q"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_xml(root, content):
    """`content` is WordprocessingML without its prefixes, in which {text} stands for a run."""
    xml = f"<{root}>{content}</{root}>".replace("{", '<r><t xml:space="preserve">').replace("}", "</t></r>")
    xml = re.sub(r' (?=[a-zA-Z]+=")', " w:", re.sub(r"<(/?)(?=\w)", r"<\1w:", xml))
    return xml.replace(">", f" {nsdecls('w', 'r')}>", 1)


def word(body, **entries):
    """A Word document. `entries` gives the content of those linked to it, such as `numbering` and `footnotes`."""
    files = {f"word/{kind}.xml": word_xml(kind, content) for kind, content in entries.items()}
    files["word/_rels/document.xml.rels"] = related({kind: f"{kind}.xml" for kind in entries})
    files["word/document.xml"] = word_xml("document", f"<body>{body}</body>")
    return archive(files | {"_rels/.rels": related({"officeDocument": "word/document.xml"})})


def related(targets):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'
    )


def changed(data, *changes):
    """An archive with each (pattern, replacement) applied to its XML."""
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        entries = {name: packed.read(name) for name in packed.namelist()}
    for old, new in changes:
        before = entries
        entries = {name: re.sub(old.encode(), new.encode(), content) for name, content in entries.items()}
        assert entries != before, old
    return archive(entries)


def workbook(lines, formats=(), merges=(), name="Sheet1"):
    book = openpyxl.Workbook()
    book.active.title = name
    for line in lines:
        book.active.append(line)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    for merge in merges:
        book.active.merge_cells(merge)
    return book


def archive(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in entries.items():
            packed.writestr(name, content)
    return file.getvalue()


def open_sheet(table, styles=""):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style", "number")
    )
    body = f'{styles}<table:table table:name="Q1">{table}</table:table>'
    content = f"<office:document-content {names}>{body}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})
