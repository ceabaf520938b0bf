"""Checks on real reviews, which cannot be kept in the repository."""

import os
from pathlib import Path

import pytest

from tests.support.programs import ROOT


@pytest.fixture
def data():
    folder = Path(os.environ.get("RXPULSE_TESTS_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("real reviews are absent; RXPULSE_TESTS_DATA names their folder")
    return folder
