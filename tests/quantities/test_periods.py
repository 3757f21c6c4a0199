"""Reading years, quarters and months."""

import pytest

from critic_mcp.quantities.periods import as_period


@pytest.mark.parametrize(
    ("label", "language"),
    [
        ("Q3 2024", "en"),
        ("third quarter of 2024", "en"),
        ("3rd-quarter 2024", "en"),
        ("tercer trimestre de 2024", "es"),
        ("3. Quartal 2024", "de"),
        ("dritten Quartals 2024", "de"),
        ("3e trimestre 2024", "fr"),
    ],
)
def test_a_quarter_is_read_in_any_spelling(label, language):
    assert str(as_period(label, language)) == "Q3 2024"
