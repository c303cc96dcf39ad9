"""Any bytes give vectors or an InputError, and the compiled parser never differs from the plain one."""

import gzip
import io
import os
import random
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from gensim.test.utils import datapath
from pyarrow import parquet
from scipy import sparse
from xxhash import xxh3_64_digest

from wordbench import Context, InputError, VectorFile, WordVectors, save_vectors
from wordbench.vectors.text import parse_slab

pytestmark = pytest.mark.kernels

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "80"))
WORDS = ["the", "café", "2010", "null"]
MATRIX = np.random.default_rng(0).standard_normal((4, 3), np.float32)
PIECES = [b" ", b"\n", b"\r", b"\t", b"\0", b"\xff", b"-", b".", b"e", b"9", b"nan", b"\xff\xff\xff\x7f", b"9" * 25]


def sample(kind, folder):
    data = io.BytesIO()
    match kind:
        case "vec" | "txt" | "bin" | "wbv" | "tsv":
            save_vectors((WORDS, MATRIX), folder / f"sample.{kind}")
            return (folder / f"sample.{kind}").read_bytes()
        case "sparse":
            save_vectors(WordVectors(WORDS, sparse.csr_array(MATRIX)), folder / "sample.wbv")
            return (folder / "sample.wbv").read_bytes()
        case "fasttext":
            return Path(datapath("toy-model.bin")).read_bytes()
        case "gz":
            return gzip.compress(sample("bin", folder), mtime=0)
        case "utf-16":
            return sample("vec", folder).decode().encode("utf-16")
        case "npy":
            np.save(data, MATRIX)
        case "npz":
            np.savez(data, vectors=MATRIX, words=np.array(WORDS))
        case "zip":
            with zipfile.ZipFile(data, "w") as archive:
                archive.writestr(zipfile.ZipInfo("a.vec"), sample("vec", folder), zipfile.ZIP_DEFLATED)
        case "parquet":
            parquet.write_table(pyarrow.table({"word": WORDS, "vector": list(MATRIX)}), data)
    return data.getvalue()


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(min(len(data), rng.choice([100, 10_000])) + 1)
        piece = rng.choice([*PIECES, b"", *(rng.randbytes(1) for _ in range(6))])
        data = data[:at] + piece + data[at + rng.choice([0, 1, *[len(piece)] * 6, len(data)]) :]
    return data


@pytest.mark.parametrize(
    "kind", ["vec", "txt", "bin", "tsv", "wbv", "sparse", "fasttext", "gz", "utf-16", "npy", "npz", "zip", "parquet"]
)
def test_damaged_files_give_vectors_or_an_input_error(tmp_path, kind):
    rng, clean, path = random.Random(kind), sample(kind, tmp_path), tmp_path / "fuzzed"
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS), "utf-8")
    refused = 0
    for _ in range(ROUNDS):
        data = mutated(clean, rng)
        if kind in ("wbv", "sparse"):  # with a true checksum, so that the damage reaches the reader
            data = data[:-8] + xxh3_64_digest(data[:-8])
        path.write_bytes(data)
        try:
            vectors = VectorFile(path).load(Context(threads=1))
        except InputError:
            refused += 1
            continue
        rows = vectors.embed_words([*vectors.vocabulary, "unknown"])
        assert not np.isnan(rows.data if sparse.issparse(rows) else rows).any()
    assert refused


def test_the_compiled_parser_agrees_with_the_plain_one_on_any_text():
    rng = random.Random(0)
    parsed = 0
    for _ in range(40 * ROUNDS):
        labelled = rng.random() < 0.8
        clean = b"a 1 -2.5\nb c 3e2 .5 \r\n\n d\t0 +1.\n" if labelled else b"1 -2.5\n3e2\t.5\r\n"
        data = mutated(clean, rng) + b"\n"
        plain, compiled = (parse_slab(data, 2, labelled, compiled) for compiled in (False, True))
        assert (compiled.words, compiled.lines, compiled.fault) == (plain.words, plain.lines, plain.fault), data
        assert compiled.matrix.tobytes() == plain.matrix.tobytes(), data
        parsed += plain.fault is None
    assert parsed > ROUNDS


def test_the_compiled_parser_rounds_as_python_does():
    rng = np.random.default_rng(0)
    values = rng.integers(0, 0x7F000000, 3000, np.uint32).view(np.float32) * rng.choice(np.float32([-1, 1]), 3000)
    ties = (values.astype(float) + np.nextafter(values, np.float32(0))) / 2
    numbers = [format(value, style) for value in [*values.tolist(), *ties] for style in (".6f", ".9g", ".17G", ".18e")]
    numbers += [str(Decimal(tie)) for tie in ties] + ["-0", "0e999", "1e-999", "0." + "0" * 80 + "1e81", "16777217"]
    slab = parse_slab("".join(f"w {number}\n" for number in numbers).encode(), 1, True, compiled=True)
    assert slab.matrix.tobytes() == np.float32(list(map(float, numbers))).tobytes()
