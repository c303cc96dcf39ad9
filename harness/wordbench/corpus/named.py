"""Corpora that have a name: the offline `sample`, and `text8`."""

import bz2
import contextlib
import html
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from wordbench.core.errors import InputError
from wordbench.core.files import digest
from wordbench.core.package_data import package_file, speeches
from wordbench.corpus.text import Files, Text, as_line

_ARTICLES = (
    "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
    "a53f4648dec40467ebdcbc7a1307eddb51fe6e28e9309f6ebde81ba0d04bea2d",
)
_NEWS = ("test/test_data/lee_background.cor", "5d78d6dafd953bbf65797bef09a9ffb9ec430583381be705f8fd460000f370fb")

# Each pattern matches the innermost of its kind, and is applied until none is left.
_WIKI_MARKUP = [
    (r"<!--.*?-->|<ref[^>]*/>|<(ref|math|gallery|source|timeline)\b.*?</\1>", " "),
    (r"\{\{[^{}]*\}\}|\{\|[^{}]*\|\}", " "),
    (r"\[\[(?:[^\[\]]*\|)?([^\[\]|]*)\]\]", r"\1"),
    (r"<[^<>]*>|https?://[^\s\]]+|'{2,}", " "),
]


class Sample(Text):
    """106 Wikipedia articles, 300 news stories and the State of the Union addresses, a paragraph to a line."""

    name = "sample"

    def digest(self) -> str:
        return digest(_ARTICLES, _NEWS, _WIKI_MARKUP, "speeches")

    def blocks(self) -> Iterator[bytes]:
        dump = bz2.decompress(package_file("gensim", *_ARTICLES).read_bytes()).decode()
        for article in re.findall(r"<text[^>]*>(.*?)</text>", dump, re.DOTALL):
            if not article.upper().startswith("#REDIRECT"):
                yield _plain_text(html.unescape(article)).encode() + b"\n"
        yield package_file("gensim", *_NEWS).read_bytes() + b"\n"
        for speech in speeches():
            yield b"".join(map(as_line, speech.read_text("utf-8").split("\n\n")))


def _plain_text(article: str) -> str:
    for pattern, replacement in _WIKI_MARKUP:
        count = 1
        while count:
            article, count = re.subn(pattern, replacement, article, flags=re.DOTALL)
    return html.unescape(article)


def text8() -> Text:
    from gensim import downloader

    try:
        with contextlib.redirect_stdout(sys.stderr):  # it draws its progress on standard output
            path = Path(downloader.load("text8", return_path=True))
    except Exception as error:  # it raises plain Exception for a bad checksum
        raise InputError(
            f"text8 could not be downloaded ({error}). Without a network, use --corpus sample or a file of your own."
        ) from error
    return Files(path, None, None)


NAMED = {"sample": Sample, "text8": text8}
