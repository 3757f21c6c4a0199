"""Crossref, doi.org, arXiv, PubMed and OpenAlex over one list of works, each under a path of its own.

A work has `title`, `authors` (`given`, `family`), `year` and `venue`; optionally `doi`, `agency` (if not Crossref),
`arxiv`, `first_title` (of its first version there), `pmid`, `retracted` and `concern`. Crossref holds only its own
DOIs, arXiv and PubMed only the works with their ids, and OpenAlex all. Every search also returns near misses.
"""

import re
from html import escape

from aiohttp import web

from tests.standins.base import StandIn, Status
from tests.standins.bm25 import Bm25, words

NAMES = ("crossref", "doi", "arxiv", "pubmed", "openalex")
_CSL = "application/vnd.citationstyles.csl+json"
_ARXIV_ID = re.compile(r"(\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+/\d{7})(v\d+)?")


def work(title, authors, year=2021, venue="Field Ecology", **more):
    people = [dict(zip(("given", "family"), name.rsplit(" ", 1), strict=True)) for name in authors.split(", ")]
    return {"title": title, "authors": people, "year": year, "venue": venue, **more}


def service(seen):
    return seen.path.split("/")[1]


class Catalogues(StandIn):
    def reset(self):
        super().reset()
        self.crossref_headers = {}
        self.serve([])

    @property
    def settings(self):
        return {f"{name.upper()}_BASE_URL": f"{self.url}/{name}" for name in NAMES}

    @property
    def asked(self):
        return list(map(service, self.requests))

    def serve(self, works):
        self._works = [one | {"text": f"{' '.join(_names(one))} {one['year']} {one['venue']}"} for one in works]
        self._crossref = Bm25([one for one in self._works if one.get("doi") and "agency" not in one])
        self._titles = Bm25([one | {"text": ""} for one in self._works])

    def check(self, request, seen):
        seen.body = {**request.query, "accept": request.headers.get("Accept")}
        return None if request.method == "GET" and service(seen) in (*NAMES, "agency") else Status(404)

    def answer(self, seen):
        return getattr(self, f"_answer_{service(seen)}")("/" + seen.path.split("/", 2)[2], seen.body)

    def _having(self, field, value):
        return next((one for one in self._works if (one.get(field) or "").lower() == value.lower()), None)

    def _answer_crossref(self, path, options):
        if path == "/works":
            hits = self._crossref.top(options["query.bibliographic"], int(options["rows"]))
            message = {"total-results": len(hits), "items": list(map(_crossref_item, hits))}
        elif (found := self._having("doi", path.removeprefix("/works/"))) and "agency" not in found:
            message = _crossref_item(found)
        else:
            return web.Response(status=404, text="Resource not found.")
        return web.json_response({"status": "ok", "message": message}, headers=self.crossref_headers)

    def _answer_doi(self, path, options):
        doi = path.removeprefix("/api/handles")[1:]
        if path.startswith("/api/handles/"):
            return (
                {"responseCode": 1, "handle": doi} if self._having("doi", doi) else Status(404, {"responseCode": 100})
            )
        return Status(302, headers={"Location": f"{self.url}/agency/{doi}"})

    def _answer_agency(self, path, options):
        found = self._having("doi", path[1:])
        if options["accept"] != _CSL or found.get("agency") != "DataCite":
            return web.Response(text="<html><title>A landing page</title></html>", content_type="text/html")
        return _crossref_item(found) | {"title": found["title"], "container-title": found["venue"]}

    def _answer_arxiv(self, path, options):
        if "search_query" in options:
            phrase = " ".join(words(re.fullmatch('ti:"([^"]+)"', options["search_query"])[1]))
            hits = [(one, "v2") for one in self._works if one.get("arxiv") and phrase in " ".join(words(one["title"]))]
        elif all(names := list(map(_ARXIV_ID.fullmatch, options["id_list"].split(",")))):
            hits = [(one, name[2] or "v2") for name in names[::-1] if (one := self._having("arxiv", name[1]))]
        else:
            return web.Response(status=400, text="<feed><entry><title>Error</title></entry></feed>")
        entries = "".join(_atom_entry(*hit) for hit in hits[: int(options.get("max_results", 10))])
        feed = f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">{entries}</feed>'
        return web.Response(text=feed, content_type="application/atom+xml")

    def _answer_pubmed(self, path, options):
        result = {"uids": options["id"].split(",")}
        for uid in result["uids"]:
            found = self._having("pmid", uid)
            result[uid] = {"uid": uid} | (_summary(found) if found else {"error": "cannot get document summary"})
        return {"result": result}

    def _answer_openalex(self, path, options):
        return {"results": list(map(_openalex_item, self._titles.top(options["search"], 25)))}


def _names(one):
    return [f"{person['given']} {person['family']}".strip() for person in one["authors"]]


def _crossref_item(one):
    updates = {"correction": True, "expression_of_concern": one.get("concern"), "retraction": one.get("retracted")}
    return {
        "DOI": one["doi"].upper(),
        "title": ["RETRACTED: " * bool(one.get("retracted")) + one["title"]],
        "author": one["authors"],
        "container-title": [one["venue"]],
        "issued": {"date-parts": [[one["year"], 3]]},
        "updated-by": [{"type": kind, "source": "retraction-watch"} for kind in filter(updates.get, updates)],
    }


def _atom_entry(one, version):
    title = one.get("first_title", one["title"]) if version == "v1" else one["title"]
    authors = "".join(f"<author><name>{escape(name)}</name></author>" for name in _names(one))
    comment = "This paper has been withdrawn by the author" if one.get("retracted") else "9 pages"
    wrapped = escape(title).replace(" ", "\n  ", 1)
    return (
        f"<entry><id>http://arxiv.org/abs/{one['arxiv']}{version}</id><title>{wrapped}</title>{authors}"
        f"<published>{one.get('posted', one['year'])}-05-26T17:59:46Z</published>"
        f"<arxiv:comment>{comment}</arxiv:comment></entry>"
    )


def _summary(one):
    return {
        "title": f"{one['title']}.",
        "authors": [{"name": f"{who['family']} {who['given'][0]}", "authtype": "Author"} for who in one["authors"]],
        "pubdate": f"{one['year']} Jun",
        "fulljournalname": one["venue"],
        "pubtype": ["Journal Article", *["Retracted Publication"] * bool(one.get("retracted"))],
    }


def _openalex_item(one):
    return {
        "id": "https://openalex.org/W1",
        "doi": one.get("doi") and f"https://doi.org/{one['doi']}",
        "title": one["title"],
        "publication_year": one["year"],
        "authorships": [{"author": {"display_name": name}} for name in _names(one)],
        "primary_location": {"source": {"display_name": one["venue"]}},
        "is_retracted": bool(one.get("retracted")),
    }
