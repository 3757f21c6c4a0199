"""Answer "what does it cost?" from a price list. This is layout, which rules read better than a model of prose."""

from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.questions.kinds import fitting_figures
from critic_mcp.questions.meaning import implied, roots
from critic_mcp.reasoners.local.answers.cards import is_fragment, is_priced, plan_label, rest_of
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.pages import LONGEST_PAGE, Page
from critic_mcp.reasoners.local.answers.question import Question

_MOST_PLANS = 4


@dataclass(frozen=True)
class _Offer:
    plan: str
    price: str
    quotes: list[Passage]


def listed_price(question: Question, pages: list[Page], case: Case) -> Found | None:
    """The prices of the plan that the question names; or, if it names only the product, those of each plan."""
    if question.kind != "price":
        return None
    sources = {passage.source.id: passage.source for page in pages for passage in page.passages}
    whole = [source for source in sources.values() if source.kind != "snippet"]
    for source in sorted(whole, key=lambda source: not question.is_at_home(source)):
        page = case.page(source)[:LONGEST_PAGE]
        product = set(terms(f"{source.title} {(source.site or '').replace('.', ' ')}", question.language))
        product.update(*(passage.terms for passage in page[:1] if not source.from_web))
        offers = [offer for passage in page if (offer := _offer(passage, page))]
        if chosen := _asked_for(question, offers, product):
            plans = {offer.plan: offer for offer in reversed(chosen)}
            shown = list(reversed(plans.values()))[:_MOST_PLANS] if len(plans) > 1 else chosen[:2]
            shown.sort(key=chosen.index)
            named = len(plans) > 1 or not question.terms.intersection(terms(shown[0].plan, question.language))
            answer = "; ".join(f"{offer.plan}: {offer.price}" if named else offer.price for offer in shown)
            quotes = list(dict.fromkeys(passage for offer in shown for passage in offer.quotes))
            at_home = not source.from_web or question.is_at_home(source)
            return Found(answer, quotes, sure=True, final=at_home)
    return None


def _asked_for(question: Question, offers: list[_Offer], product: set[str]) -> list[_Offer]:
    language = question.language
    left = roots(question.terms) - roots(product) - implied("price", language)
    left -= roots(terms(" ".join(cue("price_terms", language).findall(question.text)), language))
    labelled = [(roots(terms(offer.plan, language)) - implied("price", language), offer) for offer in offers]
    if not left:
        # On a page that sets several products side by side, only some rows are about this one.
        own = [offer for label, offer in labelled if label & question.roots]
        return own or (offers if question.terms & product else [])
    fitting = [(label, offer) for label, offer in labelled if left <= label]
    least = min((len(label - question.roots) for label, _ in fitting), default=0)  # "Team" is not "Team Plus".
    chosen = [offer for label, offer in fitting if len(label - question.roots) == least]
    asked = roots(question.terms)
    return sorted(chosen, key=lambda offer: -len(asked & roots(terms(offer.price, language))))


def _offer(passage: Passage, page: list[Passage]) -> _Offer | None:
    language = passage.language
    if cell := passage.cell:
        if not fitting_figures("price", cell.value, language):
            return None
        plan = (
            cell.attribute if cue("price_column", language).search(cell.subject) or not cell.subject else cell.subject
        )
        other = cell.subject if plan == cell.attribute else cell.attribute
        priced = not other or cue("price_column", language).search(other)
        return _Offer(plan, cell.value, [passage]) if priced else None
    if is_priced(passage):
        label, rest = plan_label(passage, page), rest_of(passage, page)
        if not label:
            return None
        above = [] if label.text == passage.heading else [label]
        return _Offer(label.text, " ".join(line.text for line in (passage, *rest)), [*above, passage, *rest])
    prices = fitting_figures("price", passage.text, language) if is_fragment(passage) else []
    before = passage.text[: prices[0].start].rstrip() if prices else ""
    if before.endswith((":", "-", "–", "—", "·")) and len(before.split()) <= 4:  # "Team: $14 a month"
        return _Offer(before[:-1].strip(), passage.text[prices[0].start :], [passage])
    return None
