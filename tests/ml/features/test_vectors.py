import gzip

import numpy as np
import pytest
from gensim import downloader

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.features.vectors import word_vectors
from rxpulse_ml.progress import silent

TABLE = {"the": [0.5, -1.0], "Pill": [9.0, 9.0], "nausea": [0.25, 2.0], "relief": [-3.0, 0.125]}
GLOVE = "".join(f"{word} {a} {b}\n" for word, (a, b) in TABLE.items()).encode()
BINARY = b"".join(f"{word} ".encode() + np.float32(row).tobytes() + b"\n" for word, row in TABLE.items())
FILES = {
    "glove.txt": GLOVE,
    "glove.txt.gz": gzip.compress(GLOVE),
    "word2vec.vec": b"4 2\n" + GLOVE,
    "word2vec.bin": b"4 2\n" + BINARY,
}


def read(source, most=10):
    return word_vectors(str(source), [["relief", "relief", "unheard", "nausea"]], 100, most, 0, silent)


@pytest.mark.parametrize("name", FILES)
def test_each_file_format(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    vectors = read(tmp_path / name)
    assert vectors.words == ["relief", "nausea", "the"]
    assert vectors.table.tolist() == [TABLE[word] for word in vectors.words]
    assert read(tmp_path / name, most=1).words == ["relief"]


def test_a_hub_name_is_fetched_through_gensim(tmp_path, monkeypatch):
    (tmp_path / "hub.gz").write_bytes(gzip.compress(FILES["word2vec.vec"]))

    def load(name, return_path):
        if name != "glove-wiki-gigaword-300":
            raise ValueError(name)
        return str(tmp_path / "hub.gz")

    monkeypatch.setattr(downloader, "load", load)
    assert read("glove-wiki-gigaword-300").words[0] == "relief"
    with pytest.raises(InvalidInputError, match="could not be fetched"):
        read("glove-unheard-of")


@pytest.mark.parametrize("content", [b"", b"not vectors at all\n", b"3 2\nthe 1 2\n", b"a 1 2\nb 1 2 3\n"])
def test_other_files_are_refused(content, tmp_path):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(InvalidInputError, match="format"):
        read(tmp_path / "bad.txt")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidInputError, match="There is no file"):
        read(tmp_path / "absent.txt")
