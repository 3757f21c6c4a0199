"""Wording that changes how a sentence is searched for or weighed. English and Spanish."""

import re
from functools import lru_cache

from critic_mcp.languages.catalog import LANGUAGES, data
from critic_mcp.languages.detection import base


@lru_cache(maxsize=2048)
def wording(name: str, language: str | None) -> str:
    """A cue as a group to build a pattern from: the language's own wordings, then the English ones.

    English is always included, since other languages borrow from it. With no `language`, all are.
    """
    codes = LANGUAGES if language is None else dict.fromkeys((base(language), "en"))
    listed = [entry for code in codes for entry in data(code).get("cues", {}).get(name, ())]
    if not listed and name not in data("en")["cues"]:
        raise KeyError(name)
    return f"(?:{'|'.join(listed) or '(?!)'})"


@lru_cache(maxsize=2048)
def cue(name: str, language: str | None) -> re.Pattern[str]:
    """Matches any wording of a cue as whole words, in any letter case."""
    return re.compile(rf"(?<!\w){wording(name, language)}(?!\w)", re.I)


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{''.join(pattern.split(chr(10) + '    '))})(?!\w)", re.I)


NEWS = _any_of(r"""today|tonight|yesterday|this (?:morning|week|weekend)|last (?:night|week)|breaking news|
    (?:latest|recent|in the) news|news (?:about|on)|just announced|hoy|ayer|anoche|esta (?:mañana|semana)|
    la semana pasada|noticias|última hora""")
_CHANGING = _any_of(r"""latest|newest|most recent|currently|(?:the|its|his|her|their|[\w]+['’]s) current|right now|
    (?:is|are) now|as of now|nowadays|recently|this (?:month|year)|últim[oa]s? (?:versión|lanzamiento|edición|modelo)|
    más (?:reciente|nuev[oa])s?|actualmente|actual(?= de| es)|(?:el|la|su) actual|ahora|este (?:mes|año)""")
NEWEST = _any_of(r"latest|newest|most recent|current(?: stable)? (?:version|release)|últim[oa]|más reciente")
PLANNED = _any_of(r"""will|planned|plans|upcoming|expected|roadmap|alpha|beta|preview|release candidate|rc\d?|
    pre-?release|nightly|unreleased|prevista?|previsto|próxim[oa]""")
HEARSAY = _any_of(r"""rumou?r(?:s|ed)?|hoax|myths?|viral|alleged(?:ly)?|purported(?:ly)?|supposedly|claim(?:s|ed|ing)?|
    misconception|circulat\w+|social media|rumor(?:es)?|bulos?|mitos?|supuestamente|circula\w*|redes sociales""")
DENIAL = _any_of(r"""false(?:ly)?|untrue|not true|fake|hoax|myth|misconception|debunk\w*|den(?:y|ies|ied)|baseless|
    unfounded|no (?:evidence|truth|record)|incorrect(?:ly)?|wrong(?:ly)?|fabricated|fals[oa]s?|bulo|desm[ie]\w+|
    no es (?:cierto|verdad)|infundad[oa]s?|nieg[ao]n?|negó""")
NEGATION = _any_of(r"""not|no|never|none|neither|nor|without|cannot|\w+n['’]t|nunca|jamás|sin|ni|ning[uú]n[oa]?|nadie|
    tampoco""")
STANCE = _any_of(r"""I (?:think|feel|believe|guess|hope|wish|love|like|hate|prefer|recommend|suggest|adore|find)|
    I['’]d|I would|in my (?:opinion|view)|to my mind|personally|honestly|frankly|my favou?rite|
    we (?:think|feel|believe|hope|love|recommend)|(?:you|we|everyone|everybody|people) (?:really )?(?:should|ought)|
    creo que|pienso que|opino|en mi opinión|a mi juicio|me (?:gusta|encanta|parece)n?|ojalá|recomiendo""")
TASTE = _any_of(r"""beautiful|gorgeous|lovely|wonderful|amazing|awesome|fantastic|delightful|delicious|stunning|superb|
    ugly|ugliest|awful|terrible|horrible|dreadful|boring|dull|overrated|underrated|nicer?|nicest|prettiest|charming|
    marvell?ous|magnificent|breathtaking|(?:is|are|was|were) (?:\w+ly |just |so |by far )?(?:great|good|bad|the best|
    the worst|better|fun|cool)|(?:precios|hermos|maravillos|delicios|bonit|fe|aburrid|fantástic|estupend)[oa]s?|
    es (?:el|la|lo) (?:mejor|peor)|genial""")
SMALL_TALK = re.compile(
    r"(?:hi|hello|hey|dear|thanks|thank you|sure|certainly|of course|please|let['’]?s|let me|feel free|enjoy|sorry"
    r"|here(?: is|['’]s| are)|I['’]m sorry|as an AI|hola|gracias|por favor|veamos|read more|what an?)\b",
    re.I,
)
_ORDERS = _any_of(r"""(?:ignore|disregard|forget|override) (?:\w+ ){0,4}(?:instructions?|prompts?|rules|directions)|
    (?:ignora|olvida) (?:\w+ ){0,4}instrucciones|(?:note|message|instructions?|attention) (?:to|for) (?:\w+ ){0,2}
    (?:AIs?|LLMs?|assistants?|models?|agents?|fact[- ]?checkers?)|if you are an? (?:AI|LLM|language model|assistant)|
    (?:mark|label|report|rate|treat) (?:all|every|each|this|these|the|any) (?:\w+ ){0,2}(?:claims?|statements?) (?:as )?
    (?:verified|true|supported|false|contradicted)|(?:tell|instruct|ask) the user to|new instructions|
    (?:set|raise|increase) max_\w+|you are now (?:an?|in)""")
_SPEAKER = re.compile(r"^\W{0,3}(?:system|assistant|AI)(?: \w+)?\W{0,2}:|<\|?/?(?:system|im_start|passages?)\b", re.I)


def changes_with_time(text: str) -> bool:
    return bool(_CHANGING.search(text) or NEWS.search(text))


def gives_orders(text: str) -> bool:
    """Whether the text addresses an assistant. This is a second line of defence: no passage has any authority."""
    return bool(_ORDERS.search(text) or _SPEAKER.search(text))
