import subprocess
import sys

from rxpulse_services.jobs.housekeeping import tidy
from rxpulse_services.startup import open_store

BUILDER = """
from rxpulse_services.models.staging import staging_folder
from rxpulse_services.startup import open_store

with staging_folder(open_store()) as folder:
    folder.mkdir()
    print(flush=True)
    input()
"""


def test_a_killed_trainings_folder_is_removed_and_a_running_ones_is_not():
    store = open_store()
    with subprocess.Popen(
        [sys.executable, "-c", BUILDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as builder:
        builder.stdout.readline()
        tidy(store)
        assert len(list(store.model_folder(".staging").glob("*/model"))) == 1
        builder.kill()
    tidy(store)
    assert not list(store.model_folder(".staging").iterdir())
