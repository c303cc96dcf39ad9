"""Text to tokens."""

import functools
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from wordbench.core.plugin import Plugin, parameter


@functools.cache
def _patterns() -> tuple[Any, Any]:
    import regex  # unlike `re`, its \w keeps combining marks in their word

    # A mark or joiner cannot start a word: those that follow an emoji, a space or a Chinese character belong to none.
    gap = r"[^\w\n]+|(?<![\w--\p{Han}])[\p{M}\p{Join_Control}]+"
    return regex.compile(gap, regex.V1), regex.compile(r"(\p{Han}+)")


def _segment(pieces: list[str]) -> str:
    """Every second piece is Chinese. They go in one call, during which other threads can work."""
    import rjieba

    pieces[1::2] = " ".join(rjieba.cut("\n".join(pieces[1::2]))).split(" \n ")
    return " ".join(pieces)


def fold_case(word: str) -> str:
    """Lower case in NFC. "İ" becomes "i", without the combining dot that no one types."""
    lower = word.lower()
    return lower if lower.isascii() else unicodedata.normalize("NFC", lower.replace("i\u0307", "i"))


@dataclass(frozen=True)
class Tokenizer(Plugin):
    """Splits NFC-normalised text.

    `unicode` keeps runs of letters, marks, digits and underscores, and segments Chinese with rjieba.
    `whitespace` is for prepared text, and splits at ASCII white space alone.
    """

    split: Literal["unicode", "whitespace"] = parameter("unicode", "how text is cut into tokens")
    lowercase: bool = parameter(True, "fold tokens to lower case")

    def __call__(self, text: str) -> list[str]:
        spaced = self.spaced(text)
        return spaced.split() if self.split == "unicode" else [token.decode() for token in spaced.encode().split()]

    def spaced(self, text: str) -> str:
        """The tokens with white space between them, on the lines where they stood."""
        text = unicodedata.normalize("NFC", text)
        if self.split == "unicode":
            gap, han = _patterns()
            text = gap.sub(" ", text, concurrent=False)  # or threads would queue for the interpreter at each match
            if not text.isascii() and len(pieces := han.split(text, concurrent=False)) > 1:
                text = _segment(pieces)
        return fold_case(text) if self.lowercase else text
