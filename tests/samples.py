"""Small files of each format, written as their programs write them."""

import io
import zipfile

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def pdf(*pages):
    """Each page is a line of text, or a drawing made with `at`, `rows` and `rule`."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for number, page in enumerate(pages):
        stream = at(72, 72, page) if isinstance(page, str) else "\n".join(page)
        resources = "/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {5 + 2 * number} 0 R>>")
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


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word(body):
    """`body` is WordprocessingML without its prefixes, in which {text} stands for a run."""
    xml = body.replace("{", '<r><t xml:space="preserve">').replace("}", "</t></r>")
    xml = xml.replace("<", "<w:").replace("<w:/", "</w:").replace(" val=", " w:val=")
    document = docx.Document()
    document.element.body[:] = list(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>"))
    return saved(document)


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


def open_sheet(table):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {names}><table:table table:name="Q1">{table}</table:table></office:document-content>'
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})
