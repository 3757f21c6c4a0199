"""Telling a text's language."""

import pytest

from critic_mcp.languages.detection import detect


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Los vecinos decidieron no ir a Karsk.", "es"),
        ("Leonardo da Vinci painted La Gioconda.", "en"),
        ("Los Angeles hosts games.", "en"),
        ("El puente mide 1.250 metros.", "es"),
        ("Die Brücke wurde 2019 eröffnet.", "de"),
        ("Das Werk zahlt Steuern.", "de"),
        ("Le contrat expire le 31 mars.", "fr"),
        ("该桥于2019年开通。", "zh"),
    ],
)
def test_language_is_told_from_short_claims(text, language):
    assert detect(text) == language
