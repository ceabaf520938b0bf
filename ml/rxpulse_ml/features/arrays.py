"""Learned state as plain words and numbers, which no later version of a library can fail to read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

Arrays = dict[str, NDArray[Any]]


def save_words(folder: Path, words: list[str]) -> None:
    (folder / "words.txt").write_bytes("\n".join(words).encode())


def load_words(folder: Path) -> list[str]:
    return (folder / "words.txt").read_text("utf-8").split()


def save_arrays(folder: Path, words: list[str], arrays: Mapping[str, NDArray[Any]]) -> None:
    save_words(folder, words)
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    (folder / "weights.safetensors").write_bytes(save(contiguous))


def load_arrays(folder: Path) -> tuple[list[str], Arrays]:
    return load_words(folder), load_file(folder / "weights.safetensors")
