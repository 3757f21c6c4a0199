"""The sentences that code writes for the user, in the text's language where we have them."""

from critic_mcp.languages.catalog import data, written_in


def say(language: str, phrase: str, /, **values: object) -> str:
    template: str = data(written_in(language))["phrases"].get(phrase) or data("en")["phrases"][phrase]
    return template.format(**values)


def label(language: str, name: str, /, **values: object) -> str:
    """Wording of the text block, the terminal and the report page."""
    template: str = data(written_in(language))["report"][name]
    return template.format(**values)


def heading(language: str, name: str) -> str:
    """A label with a capital, to stand first or alone."""
    words = label(language, name)
    return words[:1].upper() + words[1:]


def headed(language: str, name: str, text: str) -> str:
    """The text after a label, as in "Not checked: time ran out"."""
    return label(language, "labelled", label=heading(language, name), text=text)


def label_of(language: str, field: str, value: str) -> str:
    """A field's value in words. Results may gain values, so one with no label is shown as it is."""
    return str(data(written_in(language))["report"].get(f"{field}_{value}") or value.replace("_", " "))
