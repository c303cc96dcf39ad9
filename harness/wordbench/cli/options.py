"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

CorpusOption = Annotated[
    str | None,
    Option("--corpus", metavar="PATH|NAME", help="A text file or folder, 'sample' (the default) or 'text8'."),
]
Tasks = Annotated[
    list[str] | None, Option("--task", "-t", metavar="TASK", help="A data set, a suite, or KIND:PATH. Repeatable.")
]
Seeds = Annotated[int | None, Option(min=1, help="Train with this many seeds, so that intervals cover training noise.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use. Default: all cores. Results do not depend on it.")]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex", "html"] | None,
    Option("--format", case_sensitive=False, help="Default: by the suffix of -o, or else a table."),
]
Output = Annotated[Path | None, Option("--output", "-o", help="Write to this file instead of standard output.")]

Details = Annotated[bool, Option("--details", help="Also show secondary metrics and sections.")]
Oov = Annotated[
    Literal["count", "skip", "common"] | None,
    Option(help="Items with unknown words: count them (the default), skip them, or keep those that all models know."),
]
Protocol = Annotated[
    Literal["wordbench", "gensim"] | None, Option(help="'gensim' gives the numbers of its evaluators.")
]
Words = Annotated[Path | None, Option(help="The words that analogies search, one to a line. Default: the vocabulary.")]
Out = Annotated[Path | None, Option("--out", metavar="DIR", help="Save a record of each score in this folder.")]
Memory = Annotated[str | None, Option(metavar="SIZE", help="The budget, such as 8G. Default: 80% of the machine's.")]
Seed = Annotated[int | None, Option(min=0, help="The seed, or the first of them. Default: 0.")]
MinCount = Annotated[int | None, Option(min=1, help="Drop words seen fewer times than this. Default: 5.")]
TokenizerOption = Annotated[
    Literal["unicode", "whitespace"] | None,
    Option("--tokenizer", help="'unicode' (the default) also segments Chinese; 'whitespace' is for prepared text."),
]
Lowercase = Annotated[bool | None, Option("--lowercase/--keep-case", help="Default: fold the corpus to lower case.")]
ColumnOption = Annotated[str | None, Option("--column", help="The text's column in CSV or JSON Lines. Default: text.")]
Encoding = Annotated[str | None, Option(help="The corpus's encoding, if it is not UTF-8.")]
Fraction = Annotated[float | None, Option(help="Train on this share of the corpus.")]
