"""An embedding as gensim's evaluators see it."""

from wordbench.embedding.word_vectors import WordVectors

ROWS = 300_000


class GensimView(WordVectors):
    """The first 300,000 rows. Words are compared in upper case, and the first variant wins even over an exact match."""

    def __init__(self, vectors: WordVectors) -> None:
        super().__init__(vectors.vocabulary[:ROWS], vectors.matrix[:ROWS], vectors.tokenizer)
        self._variants: dict[str, list[int]] = {}
        for row, word in enumerate(self.vocabulary):
            self._variants.setdefault(word.upper(), []).append(row)

    @staticmethod
    def fold(word: str) -> str:
        return word.upper()

    def variant_rows(self, word: str) -> list[int]:
        return self._variants.get(word.upper(), [])

    def _row(self, word: str) -> int:
        return next(iter(self.variant_rows(word)), -1)
