"""Part-of-speech tagging and named entities, from a window of frozen word vectors."""

from wordbench_tasks.tagging.task import Ner, PosTagging

__all__ = ["Ner", "PosTagging"]
