"""Users' text stays text in every format. Control characters are spelled out in all of them."""

import html
import json
import re

from wordbench.core.terminal import printable

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]|~$#]|:(?=//)|(?<=www)\.", re.IGNORECASE)  # the last two start bare links
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')  # in many locales a semicolon starts a new cell
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*`"}  # they change what `\\`, `!` or `?` before them means
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
)


def terminal(text: str) -> str:
    return printable(text)


def markdown(text: str) -> str:
    """For a table cell or the middle of a line."""
    return html.escape(_MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)), quote=False)


def spreadsheet(text: str) -> str:
    """For a CSV field: an apostrophe goes before what a spreadsheet would run as a formula."""
    return _FORMULA_START.sub(r"\1'", printable(text))


def latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))


def xml(text: str) -> str:
    """For XML or HTML, between tags or in a quoted attribute."""
    return html.escape(printable(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff"))


def to_json(value: object) -> str:
    """Strict JSON on one line, in which every script stays readable and nothing can act on a terminal."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
