"""Answer from a price list: what a plan costs, and which has a feature.

This is layout, which rules read better than a model of prose does.
"""

from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.questions.kinds import fitting_figures
from critic_mcp.questions.meaning import implied, roots
from critic_mcp.reasoners.local.answers.cards import is_fragment, is_priced, plan_label, plan_of, rest_of
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.pages import LONGEST_PAGE
from critic_mcp.reasoners.local.answers.question import Question

_MOST_PLANS = 4


@dataclass(frozen=True)
class _Offer:
    plan: str
    price: str
    quotes: list[Passage]


def from_price_list(question: Question, case: Case) -> Found | None:
    """None if no whole page at hand is a price list that settles the question."""
    language = question.language
    which_plan = cue("asks_which_plan", language).search(question.text)
    if not (which_plan or question.kind in ("price", "yes_no")):
        return None
    sources = {passage.source.id: passage.source for passage in case.passages if passage.source.kind != "snippet"}
    for source in sorted(sources.values(), key=lambda source: not question.is_at_home(source)):
        page = case.page(source)[:LONGEST_PAGE]
        product = set(terms(f"{source.title} {(source.site or '').replace('.', ' ')}", language))
        product.update(*(passage.terms for passage in page[:1] if not source.from_web))
        offers = [offer for passage in page if (offer := _offer(passage, page))]
        on_subject = question.terms & product or not question.names
        if which_plan and cue("asks_cheapest", language).search(question.text):
            found = _cheapest(question, offers) if on_subject else None
        elif question.kind == "price":
            found = _prices(question, _asked_for(question, offers, product))
        else:
            found = _with_feature(question, page, product, case) if offers and on_subject else None
        if found:
            return Found(*found, sure=True, final=not source.from_web or question.is_at_home(source))
    return None


def _prices(question: Question, chosen: list[_Offer]) -> tuple[str, list[Passage]] | None:
    """Those of the plan that the question names; or, if it names only the product, one for each plan."""
    plans = {offer.plan: offer for offer in reversed(chosen)}
    shown = sorted(plans.values(), key=chosen.index)[:_MOST_PLANS] if len(plans) > 1 else chosen[:2]
    if not shown:
        return None
    unnamed = len(plans) > 1 or question.terms.isdisjoint(terms(shown[0].plan, question.language))
    answer = "; ".join(f"{offer.plan}: {offer.price}" if unnamed else offer.price for offer in shown)
    return answer, list(dict.fromkeys(passage for offer in shown for passage in offer.quotes))


def _cheapest(question: Question, offers: list[_Offer]) -> tuple[str, list[Passage]] | None:
    least = 1 if cue("asks_paid", question.language).search(question.text) else 0
    prices = [(fitting_figures("price", offer.price, offer.quotes[0].language), offer) for offer in offers]
    paid = [
        (found[0].value * (found[0].per_year or 1), offer)
        for found, offer in prices
        if found and found[0].value >= least
    ]
    return _prices(question, [min(paid, key=lambda pair: pair[0])[1]]) if paid else None


def _with_feature(
    question: Question, page: list[Passage], product: set[str], case: Case
) -> tuple[str, list[Passage]] | None:
    """Which plans list a feature, or whether one does. A list says yes by naming it, and never says no by silence."""
    language = question.language
    wanted = question.roots - roots(product) - implied("price", language) - implied("feature", language)
    listing = []
    for passage in page:
        plan = plan_of(passage, case.page)
        own, label = roots(passage.terms), roots(terms(plan, language))
        if (
            plan
            and wanted - label
            and wanted <= own | label
            and not cue("lacks_feature", language).search(passage.text)
            and not cue("negation", language).search(passage.text)
        ):
            listing.append((plan, passage))
    if not listing:
        return None
    plans = list(dict.fromkeys(plan for plan, _ in listing))
    labels = (plan_label(passage, page) for _, passage in listing[:_MOST_PLANS])
    quotes = [line for label, (_, passage) in zip(labels, listing, strict=False) for line in (label, passage) if line]
    return say(language, "answer_yes") if question.kind == "yes_no" else ", ".join(plans), quotes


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
        return _Offer(
            label.text,
            passage.text + "".join(f"{',' * line.text[0].isupper()} {line.text}" for line in rest),
            [label, passage, *rest],
        )
    prices = fitting_figures("price", passage.text, language) if is_fragment(passage) else []
    before = passage.text[: prices[0].start].rstrip() if prices else ""
    if before.endswith((":", "-", "–", "—", "·")) and len(before.split()) <= 4:  # "Team: $14 a month"
        return _Offer(before[:-1].strip(), passage.text[prices[0].start :], [passage])
    return None
