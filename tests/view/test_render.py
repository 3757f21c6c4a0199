"""The text block and the terminal."""

import pytest

from critic_mcp.cli import terminal
from critic_mcp.languages.phrases import headed, say
from critic_mcp.results import Asked, Pending, ShownPassage
from critic_mcp.view.markdown import markdown
from tests.reports import claim, ferry, verified


@pytest.fixture(params=["text block", "terminal"])
def shown(request, capsys):
    def in_terminal(result):
        terminal.show(result, "critic-mcp verify --resume r1")
        return capsys.readouterr().out

    return markdown if request.param == "text block" else in_terminal


def test_a_report_says_what_is_wrong_where_the_quote_is_and_who_judged(shown):
    text = shown(ferry())
    for part in (
        "About: The Odrin ferry",
        "In doubt: “Aldren Prize”",
        "Edit: “1987” → “1991”",
        "fleet.xlsx, sheet Fleet, cell B2",
        "history.pptx, slide 3",
        "as they make no factual claim: 1.",
        "Judged by the local model.",
    ):
        assert part in text


def test_disputed_words_are_found_on_a_page_that_lacks_the_text(shown):
    assert "In doubt: “Aldren Prize”" in shown(ferry().model_copy(update={"asked": Asked()}))


@pytest.mark.parametrize(("language", "word"), [("es", "refutada"), ("de", "widerlegt"), ("fr", "réfutée")])
def test_a_report_has_no_english_labels_in_another_language(shown, language, word):
    text = shown(ferry(language)).lower()
    assert word in text
    for english in ("contradicted", "refutes", "about", "edit:", "sheet", "skipped", "searches", "judged", "quoted"):
        assert english not in text


@pytest.mark.parametrize("language", ["en", "es", "de", "fr"])
def test_the_terminal_gives_a_command_to_go_on_and_does_not_list_claims_twice(capsys, language):
    cause = say(language, "max_seconds")
    stopped = say(language, "partial", cause=cause, tool="verify_claims", run_id="r1")
    summary = f"{stopped} {headed(language, 'contradicted', '#1 “Named again”')}"
    terminal.show(verified("", [], language, summary=summary), "critic-mcp verify --resume r1")
    text = capsys.readouterr().out
    assert cause in text and "critic-mcp verify --resume r1" in text
    assert "verify_claims" not in text and "Named again" not in text


def test_the_assistant_is_shown_its_items_and_passages_once():
    words = "The pier is new."
    text = markdown(
        verified(
            words,
            [claim(1, words, words, "unchecked", reason="needs_rulings")],
            reasoner="assistant",
            pending=[Pending(id=1, kind="claim", text=words), Pending(id=2, kind="draft", text="# A\n```\nB")],
            passages=[ShownPassage(id=n, text=f"<b>{n}", title=title) for n, title in enumerate("XXY", 7)],
        )
    )
    assert text.count(words) == 1 and f"claim:\n#1 {words}" in text
    assert "    # A\n    ```\n    B" in text
    assert "Passages: X\n[7] \\<b\\>7\n[8] \\<b\\>8\n\nPassages: Y\n[9]" in text
    assert "may have judged its own words" in markdown(verified(words, [], reasoner="assistant"))


def test_a_lists_item_is_shown_after_its_lead_in(shown):
    assert "Not allowed: Dogs" in shown(verified("Dogs", [claim(1, "Dogs", "Dogs", subject="Not allowed:")]))
