"""A text becomes tasks: a claim, a reference or a skipped sentence for each of its parts."""

from critic_mcp.tools.claims import from_text

PAPER = """Hedges cut wind speed by 30% (doi:10.1234/hedge.2016.42).

## References

1. Marwick, T., & Oyelaran, B. (2016). Hedges as windbreaks. Journal of Field Studies, 12(3), 45-67.
2. Okonjo, A. (2021). Ponds. Wetland Letters, 4. https://doi.org/10.1234/p7 The survey took in some 80 farms.

```
make
make test
```
"""


def test_an_entry_of_a_bibliography_is_one_reference_and_no_claim():
    tasks = from_text(PAPER, "en", False, "")
    assert [task.skipped for task in tasks] == [None, "heading", "reference", "reference", None, "code"]
    assert [task.text for task in tasks if not task.skipped] == [
        "Hedges cut wind speed by 30%.",
        "The survey took in some 80 farms.",
    ]
    assert [PAPER[slice(*task.span)] for task in tasks[-2:]] == ["The survey took in some 80 farms.", "make\nmake test"]
