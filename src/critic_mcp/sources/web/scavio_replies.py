"""Read Scavio's replies. Any section may be missing, empty or null."""

import json
import re
from datetime import datetime
from typing import Any

from critic_mcp.documents import urls
from critic_mcp.documents.redirects import is_redirect
from critic_mcp.errors import UnreadableError
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import coverage
from critic_mcp.quantities.dates import age_in_days, dateline, read_date
from critic_mcp.sources.web.providers import web_source
from critic_mcp.vendors.refusals import garbled

MAX_PAGE = 2_500_000
_MAX_REPLY = 20_000_000
_LONGEST_WALL = 150
_DATED = re.compile(r"(.{4,32}?) [—·–-] ")
_SHOWN_SITE = re.compile(r"(?:https?://)?((?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+))(?:/|\s*[›>·]|\s*$)")
_RECENCY_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class BlockedError(UnreadableError):
    """The page might be readable by a browser that runs JavaScript."""


def body_of(content: bytes) -> dict[str, Any]:
    """The reply's JSON object, or an empty one."""
    try:
        reply = json.loads(content) if len(content) <= _MAX_REPLY else None
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}


def web_results(reply: dict[str, Any], language: str, now: datetime) -> list[Source]:
    overview = reply.get("ai_overview")
    # The overview is never evidence. Its references only tell us the real address behind a redirect.
    references = _objects_at(overview, "references") if isinstance(overview, dict) else []
    found = []
    for item in _listed_hits(reply, "organic_results"):
        url, title = _text_at(item, "link"), _text_at(item, "title", 200)
        site = urls.host_of(url)
        if is_redirect(url):
            shown = _SHOWN_SITE.match(_text_at(item, "displayed_link", 300))  # It may also be "1.2M views".
            site = urls.host_of(f"https://{shown[1]}") if shown else None
            url = _real_address(site, title, references) or url
        snippet = _text_at(item, "snippet", 2000).removesuffix("Read more").strip()
        dated = _DATED.match(snippet)
        published = read_date(dated[1], language, now) if dated else None
        if dated and published:
            snippet = snippet[dated.end() :]
        if site and "." in site and urls.host_of(url):
            published = published or read_date(_text_at(item, "date"), language, now)
            found.append(web_source("snippet", snippet, title, url, published).model_copy(update={"site": site}))
    return found


def news_results(reply: dict[str, Any], language: str, recency: str | None, now: datetime) -> list[Source]:
    """The stories that are recent enough. Scavio cannot filter news by time, and may give only a headline."""
    found = []
    # Several outlets' stories on one event come as a cluster, which has no link of its own.
    items = [
        story for item in _listed_hits(reply, "news_results") for story in (item, *_objects_at(item, "stories")[:3])
    ]
    for item in items:
        url, title = _text_at(item, "link"), _text_at(item, "title", 300)
        published = read_date(_text_at(item, "iso_date", 10), language, now)
        published = published or read_date(_text_at(item, "date"), language, now)
        stale = recency and published and age_in_days(published, now.date()) > _RECENCY_DAYS[recency]
        if urls.host_of(url) and not stale and not is_redirect(url):
            found.append(web_source("snippet", _text_at(item, "snippet", 2000) or title, title, url, published))
    return found[:20]


def page_source(reply: dict[str, Any], url: str, language: str) -> Source:
    data = reply.get("data")
    if not isinstance(data, dict) or "content" not in data:
        raise garbled("Scavio")
    text = _text_at(data, "content", MAX_PAGE)
    if len(tokens(text[:5000])) < _LONGEST_WALL:
        _refuse_a_wall(text[:5000], language)
    if is_redirect(url) and urls.host_of(_text_at(data, "url")):
        url = _text_at(data, "url")
    heading = re.match(r"\s*# +(.{1,200})", text)
    found = web_source("page", text, heading[1].strip() if heading else "", url, dateline(text, language))
    return found.model_copy(update={"site": None}) if is_redirect(url) else found


def _refuse_a_wall(text: str, language: str) -> None:
    if cue("closed_page", None).search(text):
        raise UnreadableError(say(language, "unread_paywall"))
    if len(tokens(text)) < 3 or cue("bot_check", None).search(text):
        raise BlockedError(say(language, "unread_empty"))


def _real_address(site: str | None, title: str, references: list[dict[str, Any]]) -> str | None:
    for reference in references:
        link, other = _text_at(reference, "link"), _text_at(reference, "title", 200)
        host = urls.host_of(link)
        same_site = site and host and host.removeprefix("www.") == site.removeprefix("www.")
        if same_site and title and other and min(coverage(title, other), coverage(other, title)) >= 0.7:
            return link
    return None


def _listed_hits(reply: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """A search's results. None at all is believed only of a reply that shows that a search was run."""
    items = _objects_at(reply, name)
    searched = reply.keys() & {name, "search_parameters", "search_information"}
    if not searched or (reply.get(name) and not any(item.keys() & {"link", "stories"} for item in items)):
        raise garbled("Scavio")
    return items


def _objects_at(section: dict[str, Any], name: str) -> list[dict[str, Any]]:
    items = section.get(name) or []
    if not isinstance(items, list):
        raise garbled("Scavio")
    return [item for item in items[:100] if isinstance(item, dict)]


def _text_at(item: dict[str, Any], name: str, longest: int = 4096) -> str:
    value = item.get(name)
    return value[:longest].encode(errors="replace").decode() if isinstance(value, str) else ""
