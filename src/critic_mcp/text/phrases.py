"""The sentences that code writes for the user, in the text's language where we have them."""

from critic_mcp.text.language import base

_LANGUAGES = ("en", "es")
_PHRASES = {
    "cell": ("{subject}: {attribute} is {value}", "{subject}: {attribute} es {value}"),
    "cell_yes": ("{subject} has {attribute}", "{subject} tiene {attribute}"),
    "cell_no": ("{subject} does not have {attribute}", "{subject} no tiene {attribute}"),
    "verified": ("The quoted evidence supports this.", "La evidencia citada respalda esta afirmación."),
    "contradicted": ("The quoted evidence says otherwise.", "La evidencia citada dice otra cosa."),
    "no_evidence": ("No source was found that speaks of this.", "No se encontró ninguna fuente que hable de esto."),
    "insufficient": (
        "The sources found do not settle this.",
        "Las fuentes encontradas no bastan para confirmarlo ni para desmentirlo.",
    ),
    "figure_missing": ("The evidence does not give {figure}.", "La evidencia no recoge el dato {figure}."),
    "conflicting": (
        "Sources disagree, and both sides are quoted.",
        "Las fuentes no coinciden, y se citan las dos versiones.",
    ),
    "dates_of_sides": ("For: {old}. Against: {new}.", "A favor: {old}. En contra: {new}."),
    "superseded": (
        "A newer source ({new}) supersedes an older one ({old}).",
        "Una fuente más reciente ({new}) sustituye a otra anterior ({old}).",
    ),
    "as_of": ("As of {date}.", "Con fecha de {date}."),
    "undated": ("undated", "sin fecha"),
    "no_independent_source": (
        "The only pages that say this are copies of the text being checked.",
        "Las únicas páginas que lo dicen son copias del texto que se comprueba.",
    ),
    "unchecked": ("Not checked: {cause}.", "Sin comprobar: {cause}."),
    "stated_found": ("Stated {stated}; found {found}.", "El texto dice {stated}; la fuente dice {found}."),
    "calculated": ("The calculator gives {value}.", "La calculadora da {value}."),
    "stated_calculated": (
        "Stated {stated}; the result is {value}.",
        "El texto dice {stated}; el resultado es {value}.",
    ),
    "source_says": ("The source says: “{quote}”", "La fuente dice: “{quote}”"),
    "max_searches": ("the search cap was reached", "se alcanzó el límite de búsquedas"),
    "max_reads": ("the page-read cap was reached", "se alcanzó el límite de páginas leídas"),
    "max_cost": ("the dollar cap was reached", "se alcanzó el límite de gasto"),
    "max_seconds": ("time ran out", "se agotó el tiempo"),
    "provider_error": ("a provider failed", "falló un proveedor"),
    "model_loading": ("the local model is still loading", "el modelo local aún se está cargando"),
    "interrupted": ("the run was interrupted", "se interrumpió la ejecución"),
    "partial": (
        'Partial result: {cause}. To go on, call {tool} with resume="{run_id}".',
        'Resultado parcial: {cause}. Para continuar, llame a {tool} con resume="{run_id}".',
    ),
    "counts": (
        "{contradicted} contradicted, {unverifiable} unverifiable, {unchecked} unchecked, {verified} verified.",
        "Refutadas: {contradicted}; no verificables: {unverifiable}; sin comprobar: {unchecked}; "
        "verificadas: {verified}.",
    ),
    "list_contradicted": ("Contradicted: {claims}.", "Refutadas: {claims}."),
    "list_unverifiable": ("Unverifiable: {claims}.", "No verificables: {claims}."),
    "and_more": ("and {count} more", "y {count} más"),
    "false_premise": (
        "The evidence contradicts what the question assumes:",
        "La evidencia contradice lo que la pregunta da por supuesto:",
    ),
    "unanswered": ("No answer was found to: {question}", "No se encontró respuesta a: {question}"),
    "not_looked_up": ("Not looked up: {question}", "No se llegó a buscar: {question}"),
    "table_head": ("| Subject | What the source says | Source |", "| Tema | Lo que dice la fuente | Fuente |"),
    "not_found": ("Not found", "No encontrado"),
    "parts_answered": ("Parts answered: {answered} of {total}.", "Partes respondidas: {answered} de {total}."),
    "mark_unverifiable": ("(unconfirmed)", "(sin confirmar)"),
    "mark_unchecked": ("(unconfirmed: not checked)", "(sin confirmar: no comprobado)"),
    "mark_contradicted": ("(contradicted. {correction})", "(refutado. {correction})"),
    "accepted": ("Accepted.", "Aceptada."),
    "not_accepted": ("Not accepted.", "No aceptada."),
    "list_unmet": ("Criteria not met: {criteria}.", "Criterios no cumplidos: {criteria}."),
    "list_unjudged": ("Criteria not judged: {criteria}.", "Criterios sin evaluar: {criteria}."),
    "measured": ("Counted {count} {unit}.", "Recuento: {count} {unit}."),
    "has_words": ("The text has “{words}”.", "El texto contiene “{words}”."),
    "lacks_words": ("The text does not have “{words}”.", "El texto no contiene “{words}”."),
    "needs_model": (
        "Judging this needs a language model, and the local reasoner is not one.",
        "Evaluar esto requiere un modelo de lenguaje, y el razonador local no lo es.",
    ),
    "nothing_to_check": (
        "Nothing to check: the text makes no factual claim.",
        "Nada que comprobar: el texto no contiene afirmaciones de hecho.",
    ),
}


def say(language: str, phrase: str, **values: object) -> str:
    code = base(language)
    return _PHRASES[phrase][_LANGUAGES.index(code) if code in _LANGUAGES else 0].format(**values)
