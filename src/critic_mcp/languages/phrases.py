"""The sentences that code writes for the user, in the text's language where we have them."""

from critic_mcp.languages.catalog import data, written_in


def say(language: str, phrase: str, /, **values: object) -> str:
    template: str = data(written_in(language))["phrases"].get(phrase) or data("en")["phrases"][phrase]
    return template.format(**values)
