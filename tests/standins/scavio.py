"""Scavio over a corpus.

An entry has `url`, `title` and `text`; optionally `date`, `snippet`, `page`, `news`, `only_for` (a word the
query must have) and `blocks` (the modes of extract that the site turns away).
"""

import hashlib
import json
import re
from collections import defaultdict
from urllib.parse import urlsplit

from tests.standins.base import StandIn, Status
from tests.standins.bm25 import Bm25, words

KEY = "sk_live_standin0123456789"
SEARCH, NEWS, EXTRACT, USAGE = "/api/v2/google", "/api/v2/google/news", "/api/v1/extract", "/api/v1/usage"
_FIELDS = {
    SEARCH: {"query", "gl", "hl", "cr", "lr", "time_period", "start", "resolve_ai_overview", "web_only", "nfpr"},
    NEWS: {"query", "gl", "hl", "so", "google_domain"},
    EXTRACT: {"url", "format", "mode"},
    USAGE: set(),
}
_PERIODS = (None, "last_hour", "last_day", "last_week", "last_month", "last_year")


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


class Scavio(StandIn):
    def reset(self):
        super().reset()
        self.concurrency = None
        self.credits = 1_000_000
        self.plan = "free"
        self.snippet_length = 160
        self.opaque = False
        self.overview = None
        self.deferred_overview = False
        self.serve([])

    def serve(self, entries):
        self._index = Bm25(entries)
        self._pages = defaultdict(list)
        for entry in entries:
            self._pages[entry["url"]].append(entry)

    @property
    def queries(self):
        return [seen.body["query"] for seen in self.requests if seen.path in (SEARCH, NEWS)]

    @property
    def reads(self):
        return [seen.body["url"] for seen in self.requests if seen.path == EXTRACT]

    def check(self, request, seen):
        body = seen.body
        if "Authorization" not in request.headers:
            return Status(401, {"error": "Missing Authorization header"})
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return Status(401, {"error": "Invalid API key"})
        if seen.path not in _FIELDS or request.method != ("GET" if seen.path == USAGE else "POST"):
            return Status(410 if seen.path == "/api/v1/google" else 404, {"error": "Not found"})
        if seen.path == USAGE:
            return None
        if seen.path == EXTRACT:
            valid = re.fullmatch(r"https?://(?!localhost|127\.|10\.|192\.168\.).{1,2040}", body.get("url", ""))
        else:
            valid = 1 <= len(body.get("query", "")) <= 500 and body.get("time_period") in _PERIODS
        if not valid or body.keys() - _FIELDS[seen.path]:
            return Status(400, {"error": "Invalid parameter"})
        if self.concurrency and self.in_flight > self.concurrency:
            limits = {"plan": self.plan, "concurrency": self.concurrency, "in_flight": self.in_flight - 1}
            return Status(429, {"error": "Too many concurrent requests", **limits})
        if self.credits <= 0:
            advice = {"message": "Buy credits to continue.", "billing_url": "https://scavio.example/billing"}
            return Status(402, {"error": "Insufficient credits", "credit_balance": 0, **advice})
        return None

    def answer(self, seen):
        if seen.path == USAGE:
            return {"plan": self.plan, "credit_balance": self.credits, "purchased_credits": 0, "searches_used": 0}
        if seen.path == EXTRACT and seen.body["url"] not in self._pages:
            return Status(404, {"error": "Page not found"})
        if seen.path == EXTRACT and seen.body.get("mode", "normal") in self._pages[seen.body["url"]][0].get(
            "blocks", ()
        ):
            return Status(502, {"error": "Failed to fetch the page"})
        self.credits -= 1
        seen.usd = 0.01
        reply = {SEARCH: self._search, NEWS: self._news, EXTRACT: self._extract}[seen.path](seen.body)
        return reply | {"credits_used": 1, "credits_remaining": self.credits, "response_time": 812}

    def hits(self, query, news=False):
        best = {}
        for entry in self._index.top(re.sub(r"site:\S+| OR ", " ", query), 300):
            if (entry.get("news", False) or not news) and entry.get("only_for", "").lower() in query.lower():
                best.setdefault(entry["url"], entry)
        return list(best.values())[:10]

    def _search(self, body):
        results, references = [], []
        for position, entry in enumerate(self.hits(body["query"], news=False), 1):
            host, link = urlsplit(entry["url"]).hostname, entry["url"]
            if self.opaque and position % 3:
                link = f"https://www.google.com/goto?url={hashlib.sha256(link.encode()).hexdigest()}"
                if position % 4:
                    references.append(
                        {"title": entry["title"], "link": entry["url"], "snippet": "", "source": "Google"}
                    )
            snippet = entry.get("snippet") or self._snippet(entry["text"], body["query"])
            snippet = f"{entry['date']} — {snippet}" if "date" in entry else snippet
            shown = {"displayed_link": f"https://{host} › page", "source": host}
            results.append({"position": position, "title": entry["title"], "link": link, "snippet": snippet, **shown})
        blocks = [{"type": "paragraph", "snippet": self.overview}] if self.overview else []
        overview = {"state": "complete", "text_blocks": blocks, "references": references}
        if self.deferred_overview and not body.get("resolve_ai_overview", True):
            overview = {"state": "deferred"}
        return {"search_parameters": body, "organic_results": results or None, "ai_overview": overview}

    def _news(self, body):
        results = [
            {"position": position, "title": entry["title"], "link": entry["url"], "source": {"name": "News"}}
            | {"date": entry.get("date", "2 hours ago")}
            for position, entry in enumerate(self.hits(body["query"], news=True), 1)
        ]
        return {"news_results": results}

    def _extract(self, body):
        entries = self._pages[body["url"]]
        several_titles = len({entry["title"] for entry in entries}) > 1
        parts = (f"## {e['title']}\n\n{e['text']}" if several_titles else e.get("page", e["text"]) for e in entries)
        content = "\n\n".join(parts)
        data = {"url": body["url"], "format": "markdown", "mode": body.get("mode", "normal"), "content": content}
        return {"data": data | {"content_length": len(content)}}

    def _snippet(self, text, query):
        """As a search engine cuts one: from the sentence where most of the query fits, broken off at a word."""
        text, wanted = " ".join(text[:300_000].split()), set(words(query))
        starts = [0, *(match.end() for match in re.finditer(r"(?<=[a-z0-9)\"][.!?]) (?=[A-Z])", text))]
        if len(text) <= self.snippet_length:
            return text

        def match(start):
            return sum(map(self._index.weight, wanted & set(words(text[start : start + self.snippet_length]))))

        rest = text[max(starts, key=match) :]
        return rest if len(rest) <= self.snippet_length else rest[: self.snippet_length].rsplit(" ", 1)[0] + " ..."
