"""Entities from tags, by the rules of the CoNLL evaluation: IOB1, IOB2, BIOES, BILOU, or bare types."""

import re
from collections.abc import Sequence

SPAN_TAG = re.compile(r"O|([BIESLU])[-_](.+)")


def entities(tags: Sequence[str]) -> set[tuple[int, int, str]]:
    """The start, end and type of each entity in a sentence. An I- that continues nothing begins one."""
    found = set()
    start, current = 0, ""
    for place, tag in enumerate([*tags, "O"]):
        match = SPAN_TAG.fullmatch(tag)
        prefix, kind = match.groups("") if match else ("I", tag)
        if current and (kind != current or prefix in "BSU"):
            found.add((start, place, current))
            current = ""
        if kind and not current:
            start, current = place, kind
        if kind and prefix in "ESLU":
            found.add((start, place + 1, current))
            current = ""
    return found
