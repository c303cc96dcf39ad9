"""Writes the leaderboards in this folder, and the top of the English one into the README."""

import re
import tempfile
from pathlib import Path

import wordbench

HERE = Path(__file__).parent


def rendered(board: str, suffix: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # The data sets have licences of their own, so the page must not quote them.
        options = {"item_text": False} if suffix == ".html" else {}
        wordbench.leaderboard(HERE / board, output=Path(folder, board + suffix), **options)
        return Path(folder, board + suffix).read_text("utf-8")


def pages() -> dict[Path, str]:
    texts = {
        HERE / f"{board}{end}": rendered(board, end) for board in ("wiki-en", "wiki-zh") for end in (".md", ".html")
    }
    ranking = re.findall(r"(?:^\|.*\n)+", texts[HERE / "wiki-en.md"], re.MULTILINE)[0]
    readme = HERE.parent / "README.md"
    before, mark, _, _, after = re.split("(<!-- leaderboard -->\n)", readme.read_text("utf-8"))
    return texts | {readme: f"{before}{mark}\n{ranking}\n{mark}{after}"}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
