import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import struct
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from pyarrow import parquet

from wordbench import Context, InputError, SubwordVectors, VectorFile, as_embedding, row_cosines
from wordbench.core import files
from wordbench.core.limits import MAX_DIMENSIONS, MAX_TOKEN_BYTES
from wordbench.vectors import source, text

WORDS = ["the", "café", "null"]
MATRIX = np.array([[0.5, -1, 2], [3, 4.25, -0.125], [1e-3, 0, 7]], np.float32)
GLOVE = "the 0.5 -1 2\ncafé 3 4.25 -0.125\nnull 1e-3 0 7\n".encode()
WORD2VEC = b"3 3\n" + GLOVE


def binary(words=None, matrix=MATRIX, end=b"\n", rows=None):
    words = words or [word.encode() for word in WORDS]
    body = b"".join(word + b" " + row.tobytes() + end for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % (rows or len(words), matrix.shape[1]) + body


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def saved(save, *arrays, **named):
    data = io.BytesIO()
    save(data, *arrays, **named)
    return data.getvalue()


def as_parquet(**columns):
    return saved(lambda data: parquet.write_table(pyarrow.table(columns), data))


@pytest.fixture
def load(tmp_path):
    def read(data, name="vectors", **parameters):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return VectorFile(tmp_path / name, **parameters).load(Context(threads=2))

    return read


@pytest.fixture(params=["plain", "compiled"])
def either_parser(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(text, "_COMPILE_FROM_BYTES", 0)
        monkeypatch.setattr(text, "BATCH_BYTES", 16)


def assert_clean(vectors):
    assert vectors.vocabulary == WORDS
    np.testing.assert_array_equal(vectors.matrix, MATRIX)


FORMATS = {
    "glove": GLOVE,
    "word2vec": WORD2VEC,
    "binary": binary(),
    "binary without line feeds": binary(end=b""),
    "parquet lists": as_parquet(id=[7, 8, 9], word=WORDS, vector=list(MATRIX)),
    "parquet columns": as_parquet(x=MATRIX[:, 0], y=MATRIX[:, 1], z=MATRIX[:, 2], name=WORDS),
}
PACKINGS = {
    "bare": lambda data: data,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda data: zipped({"README": "Some vectors.\n", "__MACOSX/._v": data, "a/v": data, "a/meta.json": "{}"}),
    "gzip in zip": lambda data: zipped({"v.gz": gzip.compress(data)}),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("format", FORMATS)
def test_the_content_tells_the_format_whatever_the_name(load, format, packing):
    assert_clean(load(PACKINGS[packing](FORMATS[format]), "misnamed.bin"))


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize("header", [True, False])
class TestText:
    @pytest.fixture
    def rows(self, load, header):
        return lambda *lines, dim=2: load("\n".join([f"{len(lines)} {dim}"] * header + list(lines)) + "\n")

    @pytest.mark.parametrize(
        "word",
        [
            *[". . .", "new york", "at  name@domain.com", "route 66", "web 2.0", "1 1/2"],
            *["\x85", "\xa0", "\u2009", "a\x85b", "a\xa0b", "\u2009a", "a\x0c", "\u2028", "\x1c"],
            *["null", "NA", "nan", "inf", "2010", "0.5", "#", '"', "PAR1", "BZh9"],
        ],
    )
    def test_an_odd_token_is_kept_whole(self, rows, word):
        vectors = rows(f"{word} 0.1 0.2", "a 1 2", "b 3 4")
        assert vectors.vocabulary == [word, "a", "b"]
        np.testing.assert_array_equal(vectors.matrix, np.float32([[0.1, 0.2], [1, 2], [3, 4]]))

    @pytest.mark.parametrize(
        "change",
        [
            lambda data: data.replace(b"\n", b" \n"),
            lambda data: data.replace(b" ", b"  "),
            lambda data: data.replace(b" ", b"\t"),
            lambda data: data.replace(b"\n", b"\r\n"),
            lambda data: data.replace(b"\n", b" \r\r\n"),
            lambda data: data.replace(b"\n", b"\r"),
            lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
            lambda data: b"\xef\xbb\xbf" + data,
            lambda data: data + b"\n",
            lambda data: data.rstrip(),
            lambda data: data.decode().encode("utf-16"),
        ],
    )
    def test_spacing_and_line_ends_change_nothing(self, load, header, change):
        assert_clean(load(change(WORD2VEC if header else GLOVE)))

    def test_the_first_of_a_repeated_word_wins(self, rows, caplog):
        vectors = rows("a 1 2", "b 3 4", "a 5 6", "c 7 8", "c 9 9")
        assert (vectors.vocabulary, vectors.matrix.tolist()) == (["a", "b", "c"], [[1, 2], [3, 4], [7, 8]])
        caplog.clear()
        rows("a 1 2", "b 3 4", "a 5 6", "c 7 8", "c 9 9")  # said again when the cache answers
        assert "2 rows repeat an earlier word" in caplog.text

    def test_a_row_cut_short_is_refused_with_its_line(self, rows, header):
        with pytest.raises(InputError, match=f"line {2 + header}: 'b' has 2 numbers, where 3 are expected"):
            rows("a 1 2 3", "b 3 4", dim=3)

    def test_rows_run_together_are_refused(self, rows, header):
        with pytest.raises(InputError, match=f"line {2 + header}: 'b' has 5 fields"):
            rows("a 1 2", "b 0.3 0.4 c 0.5 0.6", "d 1 2")

    def test_one_number_too_many_is_reported(self, rows, caplog):
        rows("a 1 2", "b 0.3 0.4 0.5", "d 1 2")
        assert "1 rows have more numbers" in caplog.text
        assert "'b 0.3'" in caplog.text

    @pytest.mark.parametrize("value", ["nan", "-NaN", "inf", "-Infinity", "1e39", "1e999"])
    def test_nan_and_infinity_are_refused_by_word(self, rows, value):
        with pytest.raises(InputError, match="'bad' holds NaN or infinity"):
            rows("a 1 2", f"bad 1 {value}")

    @pytest.mark.parametrize("value", ["0,5", "1_0", "0x1p3", "1e", "-", ".", "1.2.3"])
    def test_what_is_no_number_is_named(self, rows, value):
        with pytest.raises(InputError, match=f"'bad' holds '{value}'"):
            rows("a 1 2", "b 1 2", f"bad {value} 1")

    def test_a_zero_vector_is_unknown(self, rows):
        vectors = rows("a 1 2", "zero 0 0")
        np.testing.assert_array_equal(vectors.embed_texts(["a zero", "zero"]), [[1, 2], [0, 0]])
        assert row_cosines(vectors.embed_words(["zero"]), vectors.embed_words(["a"])).tolist() == [0]


@pytest.mark.parametrize("promised", [2, 4])
@pytest.mark.parametrize("make", [lambda rows: b"%d 3\n" % rows + GLOVE, lambda rows: binary(rows=rows)])
def test_a_wrong_header_count_is_refused_with_both_counts(load, make, promised):
    with pytest.raises(InputError, match=f"promises {promised} rows, and the file has 3"):
        load(make(promised))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"3 2\n" + GLOVE, "promises 2 dimensions, and the rows have 3"),
        (binary()[:-5], "row 3 .'null'. is cut short"),
        (binary(matrix=MATRIX * np.float32([[1], [np.inf], [1]])), "'café' holds NaN or infinity"),
        (binary([b"a", b"new york", b"c"]), "row 2 runs into the next"),
        (binary([b"a", b"new york", b"c"], end=b""), "row 2 runs into the next"),
        (b"", "is empty"),
        (b"0 300\n", "holds no vectors"),
        (b"the,0.5,1\n", "separated by spaces or tabs"),
        (b"2 4\na 0,5 0,5 0,5 0,5\nb 0,5 0,5 0,5 0,5\n", "line 2: .* '0,5'"),
        (gzip.compress(WORD2VEC)[:-9], "damaged or cut short"),
        (zipped({"v": GLOVE})[:-9], "cannot be unzipped"),
        (zipped({"README": "Hello.", "LICENSE": "MIT"}), "no file of vectors"),
        (as_parquet(word=["a", None], vector=[[1.0], [2.0]]), "row 2 has no word"),
        (as_parquet(word=["a", "b"], vector=[[1.0], [2.0, 3.0]]), "'b' has 2 numbers"),
        (as_parquet(word=["a", "b"], vector=[[1.0], [None]]), "'b' holds NaN"),
        (as_parquet(x=[1.0]), "needs one column of words"),
        (b"1 %d\na 1\n" % (MAX_DIMENSIONS + 1), "from 1 to 16,384"),
        (b"a" + b" 1" * (MAX_DIMENSIONS + 1), "from 1 to 16,384"),
        (b"a" * (MAX_TOKEN_BYTES + 1) + b" 1 2\n", "longer than 10,000 bytes"),
        (binary() + b"a" * 50_000, "longer than 10,000 bytes"),
        (GLOVE + b"a" * 3_000_000, "line 4: it is longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(load, data, message):
    with pytest.raises(InputError, match=message):
        load(data)


def test_a_tar_is_named(load):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("v.txt"))
    with pytest.raises(InputError, match="tar archive"):
        load(data.getvalue())


def test_words_cut_inside_a_character_stay_apart(load, caplog):
    vectors = load(binary([b"caf\xc3", b"caf\xc4", b"caf"]))
    assert vectors.vocabulary == ["caf\\xc3", "caf\\xc4", "caf"]
    assert "2 words are not valid text" in caplog.text


def test_another_encoding(load):
    assert_clean(load(GLOVE.decode().encode("latin-1"), encoding="latin-1"))


@pytest.mark.parametrize(
    ("data", "parameters"),
    [
        (GLOVE, {"member": "a"}),
        (GLOVE, {"vocabulary": "a"}),
        (GLOVE, {"encoding": "rot13"}),
        (GLOVE, {"encoding": "utf-16"}),
        (FORMATS["parquet lists"], {"encoding": "latin-1"}),
    ],
)
def test_a_parameter_that_cannot_act_is_refused(load, data, parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        load(data, **parameters)


def test_a_zip_of_several_models_asks_which(load):
    data = zipped({"d/2d.txt": "a 1 2\n", "d/3d.txt": GLOVE})
    with pytest.raises(InputError, match=r"several .*member=d/2d\.txt"):
        load(data)
    assert_clean(load(data, member="3d.txt"))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"v": data})])
def test_an_archive_may_not_expand_without_limit(load, monkeypatch, pack):
    monkeypatch.setattr(files, "FREE_EXPANSION_BYTES", 3 << 20)
    with pytest.raises(InputError, match="expands to more than"):
        load(pack(GLOVE + b"\n" * (8 << 20)))


def npy_claiming(rows):
    header = {"descr": "<f4", "fortran_order": False, "shape": (rows, 3)}
    return saved(np.lib.format.write_array_header_1_0, header) + MATRIX.tobytes()


def fasttext_claiming(buckets):
    model = Path(datapath("toy-model.bin")).read_bytes()
    words, old = struct.unpack_from("<i", model, 68)[0], struct.unpack_from("<i", model, 40)[0]
    model = model.replace(struct.pack("<2q", words + old, 5), struct.pack("<2q", words + buckets, 5))
    return model[:40] + struct.pack("<i", buckets) + model[44:]


@pytest.mark.parametrize(
    "data",
    [b"1000000000 3\n" + GLOVE, binary(rows=10**9), npy_claiming(10**9), fasttext_claiming(10**9)],
    ids=["text", "binary", "npy", "fasttext"],
)
def test_a_header_that_claims_a_billion_rows_allocates_nothing(load, tmp_path, data):
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS), "utf-8")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"1,?000,?000,?000|cut short"):
            load(data)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


class Trap:
    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return os.mkdir, (str(self.folder),)


@pytest.mark.parametrize("packing", ["bare", "gzip"])
def test_a_pickle_is_never_opened_by_detection(load, tmp_path, packing):
    with pytest.raises(InputError, match=r"runs code.*gensim:.*vectors"):
        load(PACKINGS[packing](pickle.dumps(Trap(tmp_path / "sprung"))))
    with pytest.raises(InputError, match="pickle"):
        load(saved(np.savez, vectors=MATRIX, words=np.array([Trap(tmp_path / "sprung")] * 3)))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("m.vocab", "\r\n".join(WORDS).encode("utf-8-sig")),
        ("vocab.txt", "the 30\ncafé 20\nnull 10\n".encode()),
        ("m.json", json.dumps(WORDS).encode()),
        ("m_vocab.json", json.dumps({"null": 2, "the": 0, "café": 1}).encode()),
        ("words.npy", saved(np.save, np.array(WORDS))),
    ],
)
def test_an_array_finds_its_word_list(load, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert_clean(load(saved(np.save, np.asfortranarray(MATRIX, ">f8")), "m.npy"))
    assert_clean(load(saved(np.savetxt, MATRIX), "m.dat"))


def test_arrays_with_a_named_list_or_in_an_npz(load, tmp_path):
    assert_clean(load(saved(np.savez_compressed, np.array(WORDS), MATRIX)))
    with pytest.raises(InputError, match=r"numbers and no words.*vocabulary="):
        load(saved(np.savetxt, MATRIX))
    (tmp_path / "index").write_bytes(as_parquet(token=WORDS))
    assert_clean(load(saved(np.save, MATRIX), vocabulary=tmp_path / "index"))
    with pytest.raises(InputError, match=r"2 rows, and .* has 3 words"):
        load(saved(np.save, MATRIX[:2]), vocabulary=tmp_path / "index")


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "lee_fasttext_new.bin", "non_ascii_fasttext.bin"])
def test_fasttext_models_equal_gensims_reading(load, name):
    ours, theirs = load(zipped({"m": Path(datapath(name)).read_bytes()})), load_facebook_vectors(datapath(name))
    assert isinstance(ours, SubwordVectors)
    assert ours.vocabulary == theirs.index_to_key
    words = [*(word for word in ours.vocabulary if word != "</s>"), "unheardof", "přílišžluťoučký", "漢😀"]
    np.testing.assert_allclose(ours.embed_words(words), theirs[words], atol=1e-5)


@pytest.mark.parametrize("name", ["toy-model", "crime-and-punishment", "pang_lee_polarity_fasttext"])
def test_fasttext_models_equal_the_vec_files_that_fasttext_wrote(name):
    model, vec = (VectorFile(datapath(name + suffix)).load(Context()) for suffix in (".bin", ".vec"))
    assert model.vocabulary == vec.vocabulary
    np.testing.assert_allclose(model.matrix, vec.matrix, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"),
    [("euclidean_vectors.bin", {"binary": True}), ("lee_fasttext.vec", {}), ("test_glove.txt", {"no_header": True})],
)
def test_real_files_equal_gensims_reading(name, options):
    ours = VectorFile(datapath(name)).load(Context())
    theirs = KeyedVectors.load_word2vec_format(datapath(name), **options)
    assert ours.vocabulary == theirs.index_to_key
    np.testing.assert_array_equal(ours.matrix, theirs.vectors)


def test_a_file_is_parsed_once_and_then_mapped(load, monkeypatch):
    load(GLOVE)
    monkeypatch.setattr(source, "read_text", None)
    again = load(GLOVE, "a copy")
    assert_clean(again)
    assert not again.matrix.flags.owndata
    assert not again.matrix.flags.writeable


def test_a_changed_file_of_the_same_size_and_date_is_read_again(tmp_path):
    np.save(tmp_path / "m.npy", MATRIX)
    vectors, fingerprints = VectorFile(tmp_path / "m.npy"), set()
    for words in ("abc", "abd"):
        (tmp_path / "m.vocab").write_text("\n".join(words))
        os.utime(tmp_path / "m.vocab", (1, 1))
        assert vectors.load(Context()).vocabulary == list(words)
        fingerprints.add(vectors.fingerprint())
    assert len(fingerprints) == 2


def test_a_file_that_changes_while_it_is_read_is_not_kept(load, tmp_path, cache, monkeypatch):
    def read_after_a_change(*arguments):
        (tmp_path / "vectors").write_bytes(GLOVE + b"more 1 2 3\n")
        text.read_text(*arguments)

    monkeypatch.setattr(source, "read_text", read_after_a_change)
    with pytest.raises(InputError, match="changed while"):
        load(GLOVE)
    assert not list(cache.rglob("*.wbc"))


def test_vectors_in_memory():
    import pandas

    keyed = KeyedVectors(3)
    keyed.add_vectors(WORDS, MATRIX)
    table = pandas.DataFrame(MATRIX, WORDS)
    for given in (dict(zip(WORDS, MATRIX.tolist(), strict=True)), (np.array(WORDS), MATRIX), keyed, table):
        assert_clean(as_embedding(given))
    assert as_embedding((["a", "b", "a"], MATRIX)).matrix.tolist() == MATRIX[:2].tolist()
    assert as_embedding("a.vec") is as_embedding(("a.vec", "b.vec")) is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (MATRIX, "needs its words"),
        ((WORDS[:2], MATRIX), "2 words and 3 rows"),
        ({}, "0 words"),
        ({"a": [1, 2], "b": [1]}, "'b' has the shape"),
        ({"a": [1, np.nan]}, "'a' holds NaN"),
        ({"a": ["x"]}, "a row of numbers"),
    ],
)
def test_bad_vectors_in_memory(given, message):
    with pytest.raises(InputError, match=message):
        as_embedding(given)
