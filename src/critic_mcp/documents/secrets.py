"""Find passwords, tokens and keys, so that none is sent, indexed or quoted (promise 6).

Vendors' token formats come from `detect-secrets`. It has no rules for prose, links or file names, so those are ours.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from critic_mcp.documents.markdown import cell_spans, pipe_tables, row_cells
from critic_mcp.documents.model import Span, overwritten
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words

MASK = "█"
_SHORTEST_TOKEN = 14
_LONGEST_TOKEN = 60
"""Queries made by rule cut a longer word short."""
_KEY_FILE = re.compile(
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|.*\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx|env|tfvars|tfstate)"
    r"|_?netrc|htpasswd|pgpass|kubeconfig|shadow"
    r"|(?:.*[-_. ])?(?:secrets?|credentials?|creds|passwords?|passwd|(?:api|access)[-_ ]?keys?"
    r"|service[-_]?account(?:[-_]?key)?)"
    r"(?:(?:[-_.][\w-]+)?\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml)|\.(?:txt|csv|tsv|xlsx?|ods))?",
    re.I,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN[ A-Z0-9]{0,30} PRIVATE KEY[ A-Z]{0,9}-----(?:[\w+/=\s\\:,]|-(?!-)){20,}"
    r"|PuTTY-User-Key-File[\w+/=\s:-]+"
)
_VENDORS = "AWSKey DiscordBotToken GitHubToken GitLabToken JwtToken OpenAI PypiToken SendGrid Slack Stripe"
_CREDENTIAL = r"(?:(?P<password><password_names>)|<token_names>)(?![^\W_])"
"""The name of a credential, also as the last part of an identifier such as DB_PASSWORD or apiKey."""
_LINKING = r"[:=]\s*| [-–—] |(?<!\w)<has_the_value>:?\s+"
_STRETCH = re.compile(r"(?s:.{1,100000}).*")
_AS_AN_OUTLINE = str.maketrans("123456789|", "000000000\n")
_ADDRESS = re.compile(r"://[^\s<>\"'`|)\]]+")
_USER_AND_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_PARAMETER = re.compile(r"[?&#;]([\w.-]+)=([^&#;]+)")
_SECRET_PARAMETER = re.compile(
    r"token|key$|secret|passw|pwd|^pass$|^sig$|signature|credential|^auth$|session|jwt", re.I
)
_SECRET_FOLDER = re.compile(r"token|secret|reset|invit|hook|auth|login|verif|confirm|share|key", re.I)
_LIKE_A_PASSWORD = re.compile(r"(?<!\S)(?=\S{8})(?=\S*?[a-z]{3})(?=\S*?[a-zA-Z]\W?\d|\S*?\d[a-z]{2})\S+")
_COMMAND = re.compile(r"(?<!\S)--?[a-zA-Z]|\w=\w")
_LONG_WORD = re.compile(r"(?<![\w.:+/-])(?=[\w.:+/-]{20})(?![\da-fA-F.:+/-]++(?!\w))[\w.:+/-]++=*")
_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_WORD = re.compile(r"\S+")
_PLAIN_SHAPE = re.compile(
    r"(?:[^\W\d_]|[ _./'’-])+|[$€£]?[\d.,:/%-]+-?[^\W\d_]{0,10}|[A-Z]{1,6}-?\d{1,4}|.*[(\[<{$*•].*|.*://.*"
)
"""Words, amounts such as 128k, names such as SHA-256, and code or placeholders."""
_NO_VALUE = re.compile(r"none|null|nil|true|false|yes|no|str|string|text|required|optional|.*[(\[<{$*•].*", re.I)
_EDGES = "\"'`“”‘’«»*.,;:()[]<>"


def is_secret_file(path: PurePath) -> bool:
    """Whether the name is that of a key or a store of credentials. A page that is only about them is not.

    A file in a folder such as `secrets/` counts as if it had the folder's name.
    """
    in_a_store = path.parent.name.lower() in ("secrets", "credentials")
    return bool(_KEY_FILE.fullmatch(path.name) or (in_a_store and _KEY_FILE.fullmatch(f"secrets{path.suffix}")))


def is_key(text: str) -> bool:
    """Whether a file is mostly a private key, whatever its name."""
    return any(len(key[0]) > len(text) / 3 for key in _PRIVATE_KEY.finditer(text))


def masked(text: str) -> str:
    """`text` with each sure secret blacked out. Its length and its lines stay the same."""
    return overwritten(text, _secret_spans(text), MASK)


def secret_words(text: str) -> frozenset[str]:
    """The tokens that no query may hold. A query can do without a word or two, so here a doubt is enough.

    A plain word that the text also uses elsewhere gives nothing away.
    """
    spans = [*_secret_spans(text, with_doubtful=True), *_unnamed_secrets(text)]
    if not spans:
        return frozenset()
    public = overwritten(text, spans, MASK)
    hidden = {word for span in spans for word in text[slice(*span)].split()}
    made_up = [word for word in hidden if _looks_made_up(word.strip(_EDGES)) or _is_random(word)]
    plain = set(tokens(" ".join(hidden))) - set(tokens(public))
    return frozenset(token[:_LONGEST_TOKEN] for token in plain.union(tokens(" ".join(made_up))))


def without_words(query: str, words: frozenset[str]) -> str:
    return " ".join(word for word in query.split() if words.isdisjoint(t[:_LONGEST_TOKEN] for t in tokens(word)))


def _secret_spans(text: str, with_doubtful: bool = False) -> Iterator[Span]:
    """Where a text surely has a secret, so not in "the password is required"; if asked, also where it may have one."""
    yield from (key.span() for key in _PRIVATE_KEY.finditer(text))
    names: list[re.Match[str]] = []
    for stretch in filter(_may_hold_a_secret, _STRETCH.finditer(text)):
        names += compiled(_CREDENTIAL, None).finditer(text, *stretch.span())
        yield from chain(*map(_in_address, _ADDRESS.finditer(text, *stretch.span())))
        yield from map(re.Match.span, filter(_is_vendors_token, _LONG_WORD.finditer(text, *stretch.span())))
    for name in names:
        yield from chain(_value_after(text, name), _near_a_name(text, name) if with_doubtful else ())
    yield from _password_columns(text) if names else ()


def _may_hold_a_secret(lines: re.Match[str]) -> bool:
    """A quick test. The cells of a long table differ mostly in their digits, so few are left to search without them."""
    outline = "\n".join(set(lines[0].translate(_AS_AN_OUTLINE).split("\n")))
    return any(pattern.search(outline) for pattern in (_ADDRESS, _LONG_WORD, compiled(_CREDENTIAL, None)))


def _unnamed_secrets(text: str) -> Iterator[Span]:
    """Each word that looks random, or that looks like a password in a command or a sentence about signing in."""
    yield from (run.span() for run in _RUN.finditer(text) if _is_random(run[0]))
    for word in _LIKE_A_PASSWORD.finditer(text):
        sentence = text[slice(*_sentence_around(text, word.span()))]
        if "://" not in word[0] and (_COMMAND.search(sentence) or cue("signing_in", None).search(sentence)):
            yield word.span()


def _near_a_name(text: str, name: re.Match[str]) -> Iterator[Span]:
    """The words of a sentence that may be the value of the credential which it names."""
    start, end = _sentence_around(text, name.span())
    value_from = next(_value_starts(text, name, end), end)
    # A plain word can be a password, but not where the sentence is about passwords in general.
    is_one = name["password"] and not name[0].lower().endswith(("words", "wörter", "ñas", "phrases"))
    beside = compiled(r"\S+ <has_the_value> (?:\w+ ){0,3}$", None, 0).search(text, start, name.start())
    for word in _WORD.finditer(text, start, end):
        as_value, bare = word.start() >= value_from, word[0].strip(_EDGES)
        made_up = _looks_made_up(bare) and (name["password"] or as_value or len(bare) >= _SHORTEST_TOKEN)
        is_next = word.start() in (name.end() + 1, beside and beside.start()) and content_words(bare)
        if made_up or (is_one and (as_value or is_next)):
            yield word.span()


def _value_starts(text: str, name: re.Match[str], end: int) -> Iterator[int]:
    """Where a value may follow an "is" or a colon. None does in "the password policy is", which names another thing."""
    following, linking = re.compile(r" ([a-z]+) ").match(text, name.end()), compiled(_LINKING, None)
    if not (following and linking.match(text, following.end()) and content_words(following[1])):
        yield from (link.end() for link in linking.finditer(text, name.end(), end))


def link_holds_secret(url: str) -> bool:
    """Whether a password or a token is in the address. A long hexadecimal id of an article or a commit is neither."""
    url = unquote(url)
    path, _, query = url.partition("?")
    steps = path.split("/")[3:]
    in_path = (
        _is_random(step) and (_SECRET_FOLDER.search(path) or not re.fullmatch("[0-9a-f]+", step))
        for step in (run for step in steps for run in _RUN.findall(step) if len(run) > len(step) / 2)
    )
    return any(_secret_spans(url)) or any(in_path) or any(map(_is_random, _RUN.findall(query)))


def _sentence_around(text: str, span: Span) -> Span:
    before = re.split(r"[.!?]\s|\n", text[max(0, span[0] - 200) : span[0]])[-1]
    after = re.split(r"[.!?]\s|\n\s*\n|\n[-*#|]", text[span[1] : span[1] + 300])[0]
    return span[0] - len(before), span[1] + len(after)


def _value_after(text: str, name: re.Match[str]) -> Iterator[Span]:
    """The value in `password = "x"`, in `password: x` at the end of a line, or in "the password for Y is x7-x"."""
    _, end = _sentence_around(text, name.span())
    setting = re.compile(r"""["'`*]*[ \t]*[:=][ \t*]*(?:(["'`])(.{4,200}?)\1|(\S{4,200})[ \t]*$)""", re.M)
    if found := setting.match(text, name.end()):
        group = 2 if found[2] else 3
        value = found[group].strip(",")
        stands_for_one = _NO_VALUE.fullmatch(value) or compiled(_CREDENTIAL, None).search(value)
        if _looks_made_up(value) or (name["password"] and not stands_for_one):
            yield found.span(group)
        return
    for start in (name.end(), *_value_starts(text, name, end)):
        word = _WORD.search(text, start, end)
        value = word[0].strip(_EDGES) if word else ""
        if word and _looks_made_up(value) and (name["password"] or len(value) >= _SHORTEST_TOKEN):
            at = text.index(value, word.start())
            yield at, at + len(value)


def _password_columns(text: str) -> Iterator[Span]:
    """The values under a header that ends in a credential's name, as "Secret access key" does."""
    for table in pipe_tables(text):
        for column, header in enumerate(row_cells(text[slice(*table.header)])):
            if name := compiled(f"{_CREDENTIAL}$", None).search(header):
                cells = (cell for row in table.rows for cell in cell_spans(text, *row)[column : column + 1])
                yield from (cell for cell in cells if _is_a_value(text[slice(*cell)], bool(name["password"])))


def _is_a_value(cell: str, is_password: bool) -> bool:
    """Whether a cell under a credential's name holds one. A "Key" may be a mere id, so it must be long and random."""
    if is_password:
        return bool(cell) and " " not in cell and not _NO_VALUE.fullmatch(cell)
    return len(cell) >= 20 and _is_random(cell) and not re.fullmatch(r"[\da-f-]{36}|.* .*", cell)


def _in_address(address: re.Match[str]) -> Iterator[Span]:
    text = address.string
    if login := _USER_AND_PASSWORD.match(text, address.start()):
        yield login.span(1)
    for parameter in _PARAMETER.finditer(text, *address.span()):
        if _SECRET_PARAMETER.search(parameter[1]) and not _NO_VALUE.fullmatch(parameter[2]):
            yield parameter.span(2)


def _looks_made_up(word: str) -> bool:
    return len(word) >= 6 and not _PLAIN_SHAPE.fullmatch(word)


def _is_random(run: str) -> bool:
    """Whether letters and digits, or capitals and small letters, alternate as they do in no word or name."""
    return len(re.findall(r"\d+|[a-z]+|[A-Z][a-z]{2,}|[A-Z]+", run)) >= max(6, len(run) / 4)


def _is_vendors_token(word: re.Match[str]) -> bool:
    return any(map(str.isdigit, word[0])) and any(pattern.search(word[0]) for pattern in _vendors_patterns())


@cache
def _vendors_patterns() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.initialize import from_plugin_classname

    detectors: list[Any] = [from_plugin_classname(f"{vendor}Detector") for vendor in _VENDORS.split()]
    return [pattern for detector in detectors for pattern in detector.denylist]
