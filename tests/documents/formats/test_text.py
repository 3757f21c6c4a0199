"""Text is decoded as it was saved."""

import pytest

from tests.documents.formats.reading import lines, read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Most w Łodzi ma długość 412 metrów.", "cp1250"),
        ("Köprü 412 metre uzunluğundadır.", "cp1254"),
        ("Мост в Москве имеет длину 412 метров.", "cp1251"),
        ("Le pont de Sèvres a coûté 4 € – “très tôt”.", "cp1252"),
        ("The bridge is 412 metres long.\r\n", "utf-16-le"),
        ("Café\r\n", "utf-8-sig"),
        ("The \x1b[32mpier\x1b[0m opened.", "utf-8"),
    ],
)
def test_text_is_read_in_its_own_encoding(text, encoding):
    document = read(text.encode(encoding), ".txt")
    assert document.text == text and text.encode(document.encoding) == text.encode(encoding)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Bułgaria Węgry Włochy Łotwa Słowacja Wielka_Brytania", "cp1250"),
        ("İsveç Çin Türkiye Yunanistan Kırgızistan Birleşik_Krallık", "cp1254"),
        ("Čehija Lielbritānija Vācija Grieķija Nīderlande Ķīna Itālija", "cp1257"),
        ("Österreich Dänemark Großbritannien Rumänien Türkei Ägypten", "cp1252"),
    ],
)
def test_a_short_table_is_read_in_its_own_code_page(names, encoding):
    names = [name.replace("_", " ") for name in names.split()]
    text = "".join(f"{name};{number}\r\n" for number, name in enumerate(names, 70))
    assert [line.split("|")[0] for line in lines(text.encode(encoding), ".csv")[1:]] == names
