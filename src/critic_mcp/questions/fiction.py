"""Tell a request for invention from one for facts. When in doubt it is for facts, which get checked."""

from critic_mcp.languages.cues import cue
from critic_mcp.questions.grammar import LONGEST, pattern
from critic_mcp.questions.kinds import is_question
from critic_mcp.questions.subjects import name_places


def wants_facts(request: str, language: str) -> bool:
    """Whether a reply that states no fact must be lacking. A thank-you note need state none."""
    asks = is_question(request, language) or cue("asks_for_facts", language).search(request)
    return bool(asks or cue("stick_to_facts", language).search(request)) and not is_fiction(request, language)


def is_fiction(request: str, language: str) -> bool:
    request = request[:LONGEST]
    asked = pattern("asks_for_writing", language).match(request)
    if (
        not asked
        or cue("factual_writing", language).search(asked[0])
        or cue("stick_to_facts", language).search(request)
    ):
        return False
    if asked["invented"] or cue("invention", language).search(request):
        return True
    # A "story" may be a report. About something with a name, or "the" something, it probably is.
    about = request[asked.end() :]
    return not (name_places(about, language) or pattern("about_a_real_thing", language).match(about))
