"""A file's bytes as text."""

import logging
import unicodedata
from pathlib import Path

from wordbench.core.errors import InputError
from wordbench.core.files import open_input

log = logging.getLogger("wordbench")
# Unicode, and what Excel saves as "CSV" in the languages of the catalogue. More choices mean more wrong guesses.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030"]


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text in NFC, unpacked if it is compressed, with no byte-order mark and every line ending in "\\n".

    The encoding is detected unless it is given. Split the result at "\\n": `splitlines` also cuts at U+0085 and others.
    """
    return decode(read_bytes(path), path, encoding)


def read_bytes(path: Path) -> bytes:
    if not path.is_file() and not path.is_fifo():
        raise InputError(f"{path} is a folder. Name a file in it." if path.is_dir() else f"There is no file {path}.")
    with open_input(path) as file:
        return file.read()


def decode(content: bytes, path: Path, encoding: str | None) -> str:
    cure = "Save it as UTF-8, or name its encoding, as in encoding=cp1252."
    if encoding is None:
        from charset_normalizer import from_bytes

        # Lists of words look untidy to the detector, so it rules nothing out for that; and valid UTF-8 is no accident.
        matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        match = min(matches, key=lambda found: found.encoding != "utf_8", default=None)
        if match is None:
            raise InputError(f"{path} is not text in an encoding that can be told from its bytes. {cure}")
        encoding = match.encoding
        if not encoding.startswith("utf") and not content.isascii():
            log.warning(f"{path} is not UTF-8, and is read as {encoding}. If that is wrong, add encoding=NAME.")
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Give a name such as utf-8, cp1252 or gb18030.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding}. {cure}") from None
    if "\0" in text:
        raise InputError(f"{path} holds binary data, not {encoding} text. {cure}")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
