"""The exact checks in a whole call, over the user's files."""

import pytest


@pytest.fixture
def folder(rig, tmp_path, local_models):
    (tmp_path / "files").mkdir()
    rig.env |= {"CRITIC_REASONER": "local", "CRITIC_SEARCH": "none", "CRITIC_DOCS": str(tmp_path / "files")}
    return tmp_path / "files"


async def test_a_memo_is_settled_over_every_row_of_a_file_and_only_quoted_rows_are_kept(rig, folder):
    rows = [f"item{number},{'Arne' if number % 2 else 'Birk'},{number}" for number in range(1, 2001)]
    (folder / "stock.csv").write_text("\n".join(["name,depot,units", *rows]))
    result = await rig.call(text="Arne holds 1,000,000 units in total. Birk holds 1,100,000 units in total.")

    first, second = result["claims"]
    assert (first["verdict"], second["verdict"]) == ("verified", "contradicted")
    assert second["correction"] == "Stated 1,100,000; found 1,001,000."
    assert result["corrected_text"].endswith("Birk holds 1,001,000 units in total.")
    working, header, row, *_ = first["evidence"]
    assert (working["kind"], working["quote"]) == ("calculation", "units, Arne: sum of 1,000 values = 1,000,000")
    assert (row["cell"], header["cell"], header["stance"]) == ("A2:C2", "A1:C1", "context")
    assert len(first["evidence"]) < 8


async def test_a_rounded_percentage_is_mended_in_the_text(rig, folder):
    (folder / "sales.csv").write_text("depot,sales 2030,sales 2031\nArne,157,184\nBirk,90,91\n")
    result = await rig.call(text="Arne's sales grew 21% in 2031.")
    assert result["corrected_text"] == "Arne's sales grew 17% in 2031."


async def test_a_text_is_checked_against_itself_with_no_source(rig):
    rig.env |= {"CRITIC_REASONER": "assistant"}
    result = await rig.call(text="The Orla pier is 240 m long.\n\nThe Orla pier is 260 m long.", sources="none")
    assert [claim["verdict"] for claim in result["claims"]] == ["unverifiable", "contradicted"]
