"""Every built-in plugin passes the conformance suite, and each check is failed by a plugin with that one fault."""

import itertools
import json
from dataclasses import dataclass
from typing import ClassVar
from unittest import SkipTest

import numpy as np
import pytest

import wordbench
from wordbench import Embedder, Embedding, Outcomes, Task, WordVectors, row_cosines, row_norms
from wordbench.core.registry import EMBEDDERS, TASKS, installed
from wordbench.testing import Nonconformance, embedder_checks, task_checks

CALLS = itertools.count()


def built_in(group):
    return {name for name, point in installed(group).items() if point.dist.name == "wordbench"}


def named(checks, name):
    return next(check for check in checks if check.name == name)


def assert_all_pass(frame):
    assert not frame.query("result == 'fail'").to_dict("records")
    assert set(frame.query("result == 'skip'")["check"]) <= {"vocabulary"}


@pytest.mark.parametrize("name", sorted(built_in(EMBEDDERS) - {"gensim", "hf"}))
def test_built_in_embedder_conforms(name):
    small = {"fasttext": ":epochs=1,buckets=5000", "sgns": ":epochs=2", "glove": ":epochs=2", "cbow": ":epochs=1"}
    assert_all_pass(wordbench.conform(name + small.get(name, "")))


def test_gensim_source_conforms(tmp_path):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(3)
    vectors.add_vectors(["the", "cat", "café"], np.eye(3))
    vectors.save(str(tmp_path / "model.kv"))
    assert_all_pass(wordbench.conform(f"gensim:{tmp_path / 'model.kv'}"))


def test_hugging_face_source_conforms(tmp_path):
    model2vec, tokenizers = pytest.importorskip("model2vec"), pytest.importorskip("tokenizers")
    words = ["[UNK]", "[PAD]", "the", "of", "man", "cat", "city"]
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordPiece(dict(zip(words, itertools.count())), unk_token="[UNK]")
    )
    tokenizer.normalizer = tokenizers.normalizers.Lowercase()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    matrix = np.random.default_rng(0).standard_normal((len(words), 4), np.float32)
    model2vec.StaticModel(matrix, tokenizer, {"model_type": "model2vec"}).save_pretrained(tmp_path)
    assert_all_pass(wordbench.conform(f"hf:{tmp_path}"))


SENTENCES = [f"the {noun} {verb} today" for noun in ("cat", "dog", "king", "queen") for verb in ("ran", "sat", "ate")]
TASK_FILES = {
    "similarity": "cat,dog,8\ncat,city,2\nking,queen,7\nman,river,1\n",
    "analogy": "man woman king queen\nking queen man woman\ncat dog city river\n",
    "categorisation": "word,category\ncat,animal\ndog,animal\ncow,animal\ncity,place\nriver,place\nhill,place\n",
    "outlier-detection": "words\toutliers\ncat,dog,cow\tcity\nking,queen,duke\triver\n",
    "synonym-choice": "big,large\nsmall,little\nfast,quick\n",
    "word-sense": "word1,context1,word2,context2,score\n"
    + "".join(f"the,{one},today,{other},{n}\n" for n, (one, other) in enumerate(itertools.pairwise(SENTENCES))),
    "bias": "set,word\ntarg1,rose\ntarg1,lily\ntarg2,ant\ntarg2,wasp\nattr1,love\nattr1,joy\nattr2,hate\nattr2,pain\n",
    "classification": "text,label\n" + "".join(f"{text},{'ab'[n % 2]}\n" for n, text in enumerate(SENTENCES)),
    "pos-tagging": "".join("{}\tDET\n{}\tNOUN\n{}\tVERB\n{}\tADV\n\n".format(*text.split()) for text in SENTENCES),
    "ner": "".join("{}\tO\n{}\tB-PER\n{}\tO\n{}\tO\n\n".format(*text.split()) for text in SENTENCES),
    "sentence-similarity": "sentence1,sentence2,score\n"
    + "".join(f"{one},{other},{n}\n" for n, (one, other) in enumerate(itertools.pairwise(SENTENCES))),
    "retrieval": "query,document,score\n" + "".join(f"which {text.split()[1]},{text},1\n" for text in SENTENCES),
}


@pytest.mark.parametrize("kind", sorted(built_in(TASKS)))
def test_built_in_task_conforms(kind, tmp_path):
    (data := tmp_path / "items.txt").write_text(TASK_FILES[kind])
    assert_all_pass(wordbench.conform(tasks=f"{kind}:{data}"))


class Lookup(Embedding):
    def __init__(self, vectors, fault):
        self.vectors, self.vocabulary, self.fault = vectors, vectors.vocabulary, fault

    def embed_words(self, words):
        match self.fault:
            case "known-words":
                return self.vectors.embed_words([word * word.islower() for word in words])
            case "unknown-words":
                return self.vectors.matrix[self.vectors.rows(words)]  # -1 is the last word's row
            case "any-order":
                words = sorted(words)
            case "unicode-input":
                words = [word.encode("ascii").decode() for word in words]
        rows = self.vectors.embed_words(words)
        match self.fault:
            case "shapes":
                return rows.squeeze()
            case "types":
                return rows.astype(np.float64)
            case "finite-values":
                return np.where(rows == 0, np.float32("nan"), rows)
            case "any-batch":
                return rows - rows.mean(axis=0)
            case "empty-input":
                return np.stack(list(rows))
        return rows


@dataclass(frozen=True)
class FaultyEmbedder(Embedder):
    fault: str = ""
    dim: int = 4

    def __post_init__(self):
        super().__post_init__()
        if self.fault == "parameters":
            object.__setattr__(self, "dim", self.dim + 1)

    def fit(self, corpus, context):
        seed = {"same-seed": next(CALLS), "other-seed": 7, "any-threads": context.threads, "new-process": hash("a")}
        random = np.random.default_rng(abs(seed.get(self.fault, context.seed)))
        words = corpus.vocabulary
        vectors = WordVectors(sorted(words) if self.fault == "vocabulary" else words, random.random((len(words), 4)))
        if self.fault == "save-and-load":
            vectors.embed_words = lambda words: 2 * WordVectors.embed_words(vectors, words)
            return vectors
        return vectors.matrix if self.fault == "fit" else Lookup(vectors, self.fault)


def faulty_embedder(fault):
    return f"{__file__}:Lookup" if fault == "imports" else f"{__file__}:FaultyEmbedder:fault={fault}"


@pytest.mark.parametrize("fault", [check.name for check in embedder_checks("random")])
def test_each_embedder_check_catches_its_fault(fault):
    check = named(embedder_checks(faulty_embedder(fault)), fault)
    with pytest.raises(Nonconformance) as failure:
        check()
    assert str(failure.value).endswith(f". {check.cure}")


def test_the_same_embedder_without_a_fault_conforms():
    assert set(wordbench.conform(faulty_embedder("none"))["result"]) == {"pass"}


def test_claiming_to_be_unseeded_is_checked():
    class Unseeded(FaultyEmbedder):
        seeded: ClassVar[bool] = False

    checks = embedder_checks(Unseeded())
    with pytest.raises(Nonconformance, match="claims not to use the seed"):
        named(checks, "other-seed")()
    with pytest.raises(SkipTest, match="cannot import this class"):
        named(checks, "new-process")()


@dataclass(frozen=True)
class FaultyTask(Task):
    fault: str = ""
    path: str = ""

    def fingerprint(self):
        return str(next(CALLS)) if self.fault == "parameters" else ""

    def run(self, embedding, context):
        left, right = embedding.embed_words(["cat", "king", "city"]), embedding.embed_words(["dog", "queen", "river"])
        covered, merit = (row_norms(left) > 0) & (row_norms(right) > 0), np.abs(row_cosines(left, right))
        match self.fault:
            case "run":
                merit = merit[: len(embedding.vocabulary)]
            case "dense-vectors":
                covered = covered & False
            case "sparse-vectors":
                merit = np.einsum("ij,ij->i", left, right) > 0
            case "score":
                merit = 100 * merit
            case "unknown-words":
                covered = covered | True
            case "same-items":
                covered, merit = (part[: 1 + covered.sum() // 2 + covered.all()] for part in (covered, merit))
            case "repeatable":
                merit = merit / (1 + next(CALLS))
            case "leaves-vectors":
                context.candidates(embedding).matrix *= 2
        return Outcomes(covered, {"merit": merit})


@pytest.mark.parametrize("fault", [check.name for check in task_checks("wordsim353")])
def test_each_task_check_catches_its_fault(fault):
    task = f"{__file__}:Lookup" if fault == "imports" else FaultyTask(fault, __file__ * (fault == "data-in-key"))
    check = named(task_checks(task), fault)
    with pytest.raises(Nonconformance) as failure:
        check()
    assert str(failure.value).endswith(f". {check.cure}")


def test_the_same_task_without_a_fault_conforms():
    assert set(wordbench.conform(tasks=FaultyTask)["result"]) == {"pass"}


def test_command_reports_one_failure_and_skips_what_builds_on_it(cli):
    status, out, err = cli("conform", "-e", faulty_embedder("fit"), "-t", f"{__file__}:FaultyTask", "--format", "json")
    rows = json.loads(out)
    assert status == 1
    assert [(row["check"], row["message"][:20]) for row in rows if row["result"] == "fail"] == [
        ("fit", "It returned ndarray.")
    ]
    assert {row["message"] for row in rows if row["result"] == "skip"} == {"Needs fit to pass."}
    assert "1 failed" in err
    assert cli("conform", "-t", f"{__file__}:FaultyTask").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a plugin"),
        (["-e", "sgnz"], "Did you mean 'sgns'"),
        (["-e", "sgns:dimm=3"], "Did you mean 'dim'"),
        (["-e", "sgns:remove_top=1"], "own parameters"),
        (["-e", "random", "--corpus", "missing.txt"], "missing.txt"),
        (["-t", "wordsim353", "--corpus", "sample"], "Leave it out"),
    ],
)
def test_bad_usage_is_not_a_failed_check(cli, arguments, message):
    status, out, err = cli("conform", *arguments)
    assert (status, out) == (2, "")
    assert message in err
