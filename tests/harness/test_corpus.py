import bz2
import csv
import gzip
import json
import lzma
import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wordbench
from wordbench import Context, Corpus, InputError, Tokenizer
from wordbench.corpus import encode, text

pytestmark = pytest.mark.kernels

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
LINES = ["The cat, the DOG; a cat.", 'Naïve "café" au lait', "null NA 2010"]
TOKENS = [["the", "cat", "the", "dog", "a", "cat"], ["naïve", "café", "au", "lait"], ["null", "na", "2010"]]


def read(source, **options):
    return list(Corpus(source, min_count=1, **options).documents())


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("ok 👩\u200d🔬 ❤\ufe0f", ["ok"]),
        ("cafe\u0301 CAFÉ", ["café", "café"]),
        ("İstanbul ΟΔΟΣ Straße", ["istanbul", "οδος", "straße"]),
        ("我爱北京天安门，GPU很快。", ["我", "爱", "北京", "天安门", "gpu", "很快"]),
        ("don't—stop new_york\u00a0x", ["don", "t", "stop", "new_york", "x"]),
    ],
)
def test_default_tokeniser(line, tokens):
    assert Tokenizer()(line) == tokens
    assert read([line]) == [tokens]


def test_whitespace_tokeniser_keeps_prepared_tokens():
    assert read(["U.S. ,\tn't a\u00a0b"], tokenizer="whitespace", lowercase=False) == [["U.S.", ",", "n't", "a\u00a0b"]]
    assert read([["New York", "isn't"]]) == [["new_york", "isn't"]]


@quick
@given(
    st.lists(st.text("abAB_9 .'\tÉé\u0301ßΣİя北京。😀\u2028", max_size=70), min_size=1, max_size=12),
    st.sampled_from(["unicode", "whitespace"]),
    st.booleans(),
)
def test_ids_spell_what_the_tokeniser_gives(lines, split, lowercase):
    lines = [*lines, "x"]
    expected = [tokens for line in lines if (tokens := Tokenizer(split, lowercase)(line))]
    assert read(lines, tokenizer=split, lowercase=lowercase) == expected


def test_slab_edges_long_words_and_a_growing_table_lose_nothing(monkeypatch):
    monkeypatch.setattr(encode, "SLAB", 700_000)
    monkeypatch.setattr(encode, "_PIECE", 1000)
    monkeypatch.setattr(text, "BLOCK", 99_991)
    random = np.random.default_rng(0)
    words = [f"{'sixteen_letters_' * (n % 3)}w{n}" for n in random.integers(60_000, size=120_000)]
    lines = [words[:100_000], words[100_000:]]
    corpus = Corpus(map(" ".join, lines), min_count=1)
    assert list(corpus.documents()) == lines
    assert dict(zip(corpus.vocabulary, corpus.counts.tolist(), strict=True)) == Counter(words)


def test_vocabulary_is_by_count_then_spelling_and_rare_words_leave_no_gap():
    corpus = Corpus(["b a rare c c", "once", "a b c"], min_count=2)
    assert (corpus.vocabulary, corpus.counts.tolist()) == (["c", "a", "b"], [3, 2, 2])
    assert corpus.ids.tolist() == [2, 1, 0, 0, -1, 1, 2, 0, -1]


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.txt", lambda text: text.encode()),
        ("a.txt", lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.txt", lambda text: text.replace("\n", "\r").encode("utf-16")),
        ("a.txt.gz", lambda text: gzip.compress(text.encode())),
        ("a.BZ2", lambda text: bz2.compress(text.encode())),
        ("a.xz", lambda text: lzma.compress(text.encode())),
        ("a.jsonl", lambda text: "\n\n".join(json.dumps({"id": 1, "Text": t}) for t in text.split("\n")).encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack("\n".join(LINES)))
    assert read(tmp_path / name) == TOKENS


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_column_under_a_title(tmp_path, separator):
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8-sig") as file:
        rows = [["My export"], [], ["id", "Body", "stars"], *([7, line, 5] for line in LINES), []]
        csv.writer(file, delimiter=separator).writerows(rows)
    assert read(tmp_path / "a.csv", column="body") == TOKENS
    with pytest.raises(InputError, match="--column"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "rows"), [("a.csv", 'text,n\n"open,1\nb,2\n'), ("a.tsv", 'text\tn\nb\t1\n"a\nb"\t2\n')]
)
def test_quotes_that_would_mix_up_rows_are_refused(tmp_path, name, rows):
    (tmp_path / name).write_text(rows)
    with pytest.raises(InputError, match="line 3"):
        read(tmp_path / name)


def test_folder_is_read_in_order_without_hidden_files(tmp_path):
    (tmp_path / "b").mkdir()
    for name, line in zip(["a.txt", "b/a.txt", "c"], LINES, strict=True):
        (tmp_path / name).write_text(line, "utf-8")
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    assert read(tmp_path) == TOKENS


def test_other_encodings_are_named_by_line_and_then_read(tmp_path):
    (tmp_path / "a.txt").write_bytes("\n".join(LINES).encode("cp1252"))
    with pytest.raises(InputError, match=r"a\.txt, line 2.*--encoding"):
        read(tmp_path / "a.txt")
    assert read(tmp_path / "a.txt", encoding="cp1252") == TOKENS


def test_changed_file_is_read_again(tmp_path):
    for line in ("a b", "c d"):
        (tmp_path / "a.txt").write_text(line)
        assert read(tmp_path / "a.txt") == [line.split()]


def test_fractions_are_nested_and_of_the_right_size():
    lines = [" ".join(f"w{line}" for _ in range(20)) for line in range(2000)]
    tenth, half = (Corpus(lines, min_count=1, fraction=fraction) for fraction in (0.1, 0.5))
    assert (tenth.tokens, half.tokens) == (pytest.approx(4000, rel=0.1), pytest.approx(20_000, rel=0.03))
    assert set(tenth.vocabulary) < set(half.vocabulary)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", None, "There is no corpus"),
        ("a.txt", b"", "holds no words"),
        ("a.txt", b" \n...\n", "holds no words"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.txt", b"too few words", "--min-count"),
        ("a.txt", b"alone\n" * 9, "share a line"),
        ("a.txt", b"x" * 20_000, "more than 10,000 bytes"),
        ("a.gz", gzip.compress(b"some words " * 999)[:-9], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_corpus_gets_one_message_and_status_2(cli, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    status, out, err = cli("run", "--corpus", tmp_path / name, "-e", "sgns", "-t", "wordsim353")
    (message,) = (line for line in err.splitlines() if not line.startswith("Compiling"))
    assert (status, out) == (2, "")
    assert name in message
    assert cause in message


@quick
@given(
    st.lists(st.lists(st.integers(0, 700), min_size=2, max_size=40), min_size=1, max_size=30),
    st.integers(1, 12),
    st.sampled_from(["flat", "linear", "harmonic"]),
    st.sampled_from([1, 7]),
    st.sampled_from([300, 10**9]),
)
def test_window_counts_equal_a_plain_loop(documents, window, weighting, threads, memory):
    corpus = Corpus([[f"w{n}" for n in document] for document in documents], min_count=1)
    index = {word: row for row, word in enumerate(corpus.vocabulary)}
    expected = np.zeros((len(index), len(index)))
    for document in documents:
        for i, word in enumerate(document):
            for j, other in enumerate(document):
                if 0 < (d := abs(i - j)) <= window:
                    weight = {"flat": 1, "linear": (window - d + 1) / window, "harmonic": 1 / d}[weighting]
                    expected[index[f"w{word}"], index[f"w{other}"]] += weight
    counts = corpus.cooccurrence(window, weighting, Context(threads=threads, memory=memory))
    assert counts.has_canonical_format
    np.testing.assert_allclose(counts.toarray(), expected, rtol=1e-6)


def test_long_documents_are_cut_into_equal_passages():
    counts = Corpus(["a a a b b a", "b"], min_count=1).term_document(passage=4)
    assert counts.toarray().tolist() == [[3, 1, 0], [0, 2, 1]]


def test_sample_corpus_is_prose():
    corpus = Corpus("sample")
    assert 2.4e6 < corpus.tokens < 2.7e6
    assert corpus.vocabulary[:3] == ["the", "of", "and"]
    assert not {"ref", "http", "quot", "nbsp", "cite"} & set(corpus.vocabulary[:3000])


def test_text8_comes_through_gensims_downloader(monkeypatch, tmp_path):
    from gensim import downloader

    (tmp_path / "text8.gz").write_bytes(gzip.compress(b" anarchism originated as"))
    monkeypatch.setattr(downloader, "load", lambda name, return_path: str(tmp_path / f"{name}.gz"))
    assert read("text8") == [["anarchism", "originated", "as"]]
    monkeypatch.setattr(downloader, "load", lambda name, return_path: open(tmp_path / "offline"))  # noqa: PTH123, SIM115
    with pytest.raises(InputError, match="--corpus sample"):
        wordbench.Corpus("text8")


def test_chinese_runs_are_segmented_as_each_would_be_alone():
    import regex
    import rjieba

    han = regex.findall(r"\p{Han}", "".join(map(chr, range(0x2E80, 0x32000))))
    odd = [letter for letter in han if letter.isalnum() and not "一" <= letter <= "鿕"]
    random, common = np.random.default_rng(0), ["北京", "大学", "研究", "生命", "的"]
    runs = ["".join(random.choice([*common, odd[at], odd[-at], "々", "〇"], 4)) for at in range(0, len(odd), 97)]
    runs = [unicodedata.normalize("NFC", run) for run in runs]
    assert Tokenizer()("，a ".join(runs)) == [token for run in runs for token in [*rjieba.cut(run), "a"]][:-1]
