"""The sentences that code writes for the user, in the text's language where we have them."""

from critic_mcp.languages.catalog import data
from critic_mcp.languages.detection import base


def say(language: str, phrase: str, /, **values: object) -> str:
    template: str = data(base(language)).get("phrases", {}).get(phrase) or data("en")["phrases"][phrase]
    return template.format(**values)
