"""Wikipedia over a corpus: a search that needs every word, and articles as HTML.

Entries that share a `url` are the paragraphs of one article, and the first is its lead. An entry has `url`, `title`
and `text`; optionally `html`, which only the whole article shows, `lead_html` and `disambiguation`.
"""

import re
from html import escape, unescape
from urllib.parse import quote, unquote, urlsplit

from aiohttp import web

from tests.standins.base import StandIn, Status
from tests.standins.bm25 import Bm25, words

SEARCH = "/w/api.php"
_PAGE = re.compile(r"/w/rest\.php/v1/page/([^/]+)/html")
_REQUIRED = {"action": "query", "format": "json", "formatversion": "2", "generator": "search"}
_OPTIONAL = {"gsrsearch", "gsrlimit", "prop", "inprop", "exintro", "explaintext", "ppprop"}
_TITLE_WEIGHT = 3


def article(title, text, language="en", **more):
    url = f"https://{language}.wikipedia.org/wiki/{quote(title.replace(' ', '_'))}"
    return {"url": url, "title": title, "text": text, **more}


class Wikipedia(StandIn):
    def reset(self):
        super().reset()
        self.redirects = {}
        self.agents = set()
        self.serve([])

    def serve(self, entries):
        self._articles = {}
        for entry in entries:
            self._articles.setdefault(unquote(urlsplit(entry["url"]).path.removeprefix("/wiki/")), []).append(entry)
        whole = [
            {"title": parts[0]["title"], "text": " ".join(f"{p['text']} {p.get('html', '')}" for p in parts)}
            | {"url": parts[0]["url"], "lead": parts[0].get("lead_html") or f"<p>{escape(parts[0]['text'])}</p>"}
            | {"disambiguation": parts[0].get("disambiguation")}
            for parts in self._articles.values()
        ]
        self._index = Bm25([page | {"text": f"{page['title']} " * _TITLE_WEIGHT + page["text"]} for page in whole])
        for page in self._index.entries:
            page["words"] = set(words(page["text"]))

    @property
    def queries(self):
        return [seen.body["gsrsearch"] for seen in self.requests if seen.path == SEARCH]

    @property
    def reads(self):
        return [unquote(page[1]) for seen in self.requests if (page := _PAGE.fullmatch(seen.body["raw_path"]))]

    def hits(self, query, count=10):
        wanted = set(words(query))
        return [page for page in self._index.top(query, len(self._articles)) if wanted <= page["words"]][:count]

    def check(self, request, seen):
        seen.body = {**request.query, "raw_path": request.rel_url.raw_path}
        self.agents.add(agent := request.headers.get("User-Agent", ""))
        if not agent or agent.startswith("python-"):
            return Status(403, {"error": "Please set a user-agent"})
        if request.method != "GET" or not (seen.path == SEARCH or _PAGE.fullmatch(seen.body["raw_path"])):
            return Status(404, {"httpCode": 404})
        options = request.query
        if seen.path == SEARCH and (_REQUIRED.items() - options.items() or options.keys() - {*_REQUIRED, *_OPTIONAL}):
            return Status(200, {"error": {"code": "badvalue", "info": "Unrecognized parameter or value."}})
        if seen.path == SEARCH and not 0 < len(options.get("gsrsearch", "")) <= 300:
            return Status(200, {"error": {"code": "cirrussearch-query-too-long", "info": "At most 300 characters."}})
        return None

    def answer(self, seen):
        if seen.path == SEARCH:
            return self._search(seen.body)
        title = unquote(_PAGE.fullmatch(seen.body["raw_path"])[1])
        if title in self.redirects:
            return Status(307, headers={"Location": self.redirects[title]})
        if title not in self._articles:
            return Status(404, {"httpCode": 404})
        body = "".join(f"<p>{escape(part['text'])}</p>{part.get('html', '')}" for part in self._articles[title])
        body += '<meta property="mw:PageProp/disambiguation"/>' * self._articles[title][0].get("disambiguation", 0)
        page = f"<!DOCTYPE html><html><head><title>{escape(title)}</title></head><body><section>{body}</section></body>"
        return web.Response(text=page, content_type="text/html")

    def _search(self, options):
        def extract(lead):
            return unescape(re.sub("<[^>]+>", "", lead)) if "explaintext" in options else lead

        props = "pageprops" in options.get("prop", "").split("|") and options.get("ppprop") == "disambiguation"
        pages = [
            {"pageid": place, "ns": 0, "title": hit["title"], "index": place}
            | ({"fullurl": hit["url"]} if options.get("inprop") == "url" else {})
            | ({"extract": extract(hit["lead"])} if "exintro" in options else {})
            | ({"pageprops": {"disambiguation": ""}} if props and hit["disambiguation"] else {})
            for place, hit in enumerate(self.hits(options["gsrsearch"], int(options.get("gsrlimit", 10))), 1)
        ]
        # Pages do not come in order of rank, and with no hits there is no `query` at all.
        return {"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {})
