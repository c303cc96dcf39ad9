"""Text to tokens."""

import functools
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from wordbench.core.plugin import Plugin, parameter


@functools.cache
def _patterns() -> tuple[Any, Any]:
    import regex  # unlike `re`, its \w keeps combining marks in their word

    # A mark or joiner cannot start a word: those that follow an emoji or a space belong to none.
    word = r"(?V1)\p{Han}+|[\w--[\p{Han}\p{M}\p{Join_Control}]][\w--\p{Han}]*"
    return regex.compile(word), regex.compile(r"\p{Han}")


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
        tokens = self._split(unicodedata.normalize("NFC", text))
        return list(map(fold_case, tokens)) if self.lowercase else tokens

    def _split(self, text: str) -> list[str]:
        if self.split == "whitespace":
            return [token.decode() for token in text.encode().split()]
        word, han = _patterns()
        runs: list[str] = word.findall(text)
        if text.isascii() or not han.search(text):
            return runs
        import rjieba

        return [token for run in runs for token in (rjieba.cut(run) if han.match(run) else [run])]
