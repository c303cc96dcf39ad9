import gzip
import json
import sys

import numpy as np
import pytest
from gensim import downloader, models
from gensim.test.utils import common_texts, datapath

from wordbench import Context, InputError, SubwordVectors
from wordbench_embedders.gensim_source import GensimSource
from wordbench_embedders.hugging_face import HuggingFace

MINI = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.mark.parametrize("name", ["model", "model.gz"])
@pytest.mark.parametrize("part", [lambda model: model, lambda model: model.wv])
@pytest.mark.parametrize("kind", ["word2vec", "fasttext"])
def test_a_saved_gensim_model_gives_gensims_vectors(tmp_path, kind, part, name):
    settings = {"vector_size": 4, "min_count": 1, "epochs": 1}
    subwords = kind == "fasttext"
    model = (
        models.FastText(common_texts, bucket=50, **settings) if subwords else models.Word2Vec(common_texts, **settings)
    )
    part(model).save(str(tmp_path / name), sep_limit=0)
    vectors = GensimSource(tmp_path / name).load(Context())
    words = model.wv.index_to_key + ["unseen"] * subwords
    assert isinstance(vectors, SubwordVectors) == subwords
    np.testing.assert_allclose(vectors.embed_words(words), model.wv[words], atol=1e-6)


def test_the_arrays_beside_a_pickle_are_part_of_its_fingerprint(tmp_path):
    models.Word2Vec(common_texts, vector_size=4, min_count=1).wv.save(str(tmp_path / "kv"), sep_limit=0)
    source = GensimSource(tmp_path / "kv")
    before = source.fingerprint()
    np.save(tmp_path / "kv.vectors.npy", np.load(tmp_path / "kv.vectors.npy") + 1)
    assert source.fingerprint() != before


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (datapath("toy-model.vec"), "leave out 'gensim:'"),
        (datapath("tfidf_model.tst"), "no word vectors"),
        ("no/such.model", "no file"),
    ],
)
def test_what_is_not_a_gensim_model(model, message):
    with pytest.raises(InputError, match=message):
        GensimSource(model).load(Context())


@pytest.fixture
def gensim_data(tmp_path, monkeypatch):
    """gensim's downloader, with a catalogue of one model and no network."""

    def download(name):
        print("[====] 100%")
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.gz").write_bytes(gzip.compress(b"1 2\nking 1 2\n"))
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('remote code ran')")

    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path))
    monkeypatch.setattr(downloader, "info", lambda: {"corpora": {}, "models": {"tiny-2": {"file_name": "tiny-2.gz"}}})
    monkeypatch.setattr(downloader, "_download", download)


def test_named_vectors_are_downloaded_once_and_read_without_their_code(gensim_data, monkeypatch, capsys):
    assert GensimSource("tiny-2").load(Context()).embed_words(["king"]).tolist() == [[1, 2]]
    assert capsys.readouterr().out == ""
    with pytest.raises(InputError, match="It has: tiny-2"):
        GensimSource("tiny-3").load(Context())

    def offline():
        raise ValueError("no network")

    monkeypatch.setattr(downloader, "info", offline)
    assert GensimSource("tiny-2").load(Context()).vocabulary == ["king"]
    with pytest.raises(InputError, match=r"no network.*Check the network"):
        GensimSource("tiny-3").fingerprint()


@pytest.fixture
def static_model(tmp_path):
    model2vec, tokenizers = pytest.importorskip("model2vec"), pytest.importorskip("tokenizers")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({"[UNK]": 0, "cat": 1, "dog": 2}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    model2vec.StaticModel(np.float32([[9, 9], [1, 0], [0, 3]]), tokenizer, normalize=False).save_pretrained(tmp_path)
    return tmp_path


def test_a_model2vec_folder(static_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)  # it needs no torch
    source = HuggingFace(static_model)
    vectors, before = source.load(Context()), source.fingerprint()
    assert vectors.vocabulary is None
    assert vectors.embed_words(["dog", "emu", "", "dog"]).tolist() == [[0, 3], [0, 0], [0, 0], [0, 3]]
    assert vectors.embed_texts(["cat emu dog"]).tolist() == [[0.5, 1.5]]
    assert vectors.embed_texts([]).shape == (0, 2)
    with (static_model / "model.safetensors").open("ab") as file:
        file.write(b" ")
    assert source.fingerprint() != before


def test_a_missing_extra_is_named(static_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "model2vec", None)
    with pytest.raises(InputError, match=r"pip install 'wordbench\[hf\]'"):
        HuggingFace(static_model).load(Context())


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("modules.json", [{"idx": 0, "name": "0", "path": "", "type": "own.Model"}]),
        ("config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.Model", "AutoModel": "own.Model"}}),
    ],
)
def test_a_models_own_code_never_runs(tmp_path, name, settings):
    pytest.importorskip("sentence_transformers")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass Model: ...")
    (tmp_path / name).write_text(json.dumps(settings))
    with pytest.raises(InputError, match="its own code"):
        HuggingFace(tmp_path).load(Context())
    assert not (tmp_path / "ran").exists()


def test_minilm_equals_sentence_transformers():
    library = pytest.importorskip("sentence_transformers")
    try:
        theirs = library.SentenceTransformer(MINI)
    except Exception as error:
        pytest.skip(f"{MINI} is not available: {error}")
    source = HuggingFace(MINI)
    vectors, texts = source.load(Context(threads=1)), ["A dog barks at the gate.", "cat", "Prices fell."]
    np.testing.assert_allclose(vectors.embed_texts(texts), theirs.encode(texts), atol=1e-5)
    assert vectors.embed_words(["cat", "😀", ""]).any(axis=1).tolist() == [True, False, False]
    assert len(source.fingerprint()) == 40
