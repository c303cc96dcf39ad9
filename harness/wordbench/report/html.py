"""A board as one HTML page, which holds its data, style and script and makes no request."""

import base64
import hashlib
from importlib.resources import files
from string import Template

from wordbench.report import escape
from wordbench.report.board import Board
from wordbench.report.page_data import page_data
from wordbench.report.terminal import as_terminal

TITLE = "Word embedding leaderboard"
_SCRIPTS = ("dom.js", "plots.js", "table.js", "detail.js", "main.js")


def as_html(board: Board) -> str:
    script = "\n".join(map(_asset, _SCRIPTS))
    return Template(_asset("template.html")).substitute(
        title=TITLE,
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),  # no other script may run
        data=escape.to_json(page_data(board)).replace("<", "\\u003c"),  # so that no name can end the element
        fallback="\n".join(map(escape.xml, as_terminal(board, False, 120, False).splitlines())),
    )


def _asset(name: str) -> str:
    return (files("wordbench.report") / "page" / name).read_text("utf-8")
