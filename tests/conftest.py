import os
import shutil
from functools import cache

import pytest
from hypothesis import settings

from cardiorisk.cli import main
from cardiorisk.commands.train import FICTIONAL_NOTES

os.environ["OMP_NUM_THREADS"] = "1"  # tiny models gain nothing from more
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process, and gives its status, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def short_head(monkeypatch):
    """A table's first bytes alone tell its encoding, as if it were a very large one."""
    monkeypatch.setattr("noteio.readers.plain._TELLING_BYTES", 12)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from tiny import make_encoder

    return cache(lambda name: make_encoder(name, tmp_path_factory.mktemp("encoders") / name))


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for file in sorted(FICTIONAL_NOTES.iterdir())[:21]:
        shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="session")
def tiny_run(tiny_encoder, small_corpus, tmp_path_factory):
    """Trains a tiny model once for each architecture and list of settings."""

    @cache
    def train(architecture, *settings):
        out = tmp_path_factory.mktemp("runs") / architecture
        overrides = [
            f"--set={s}"
            for s in (
                "epochs=2",
                "learning_rate=3e-3",
                "batch_size=2",
                "whole_notes=0.0",
                *settings,
            )
        ]
        encoder = str(tiny_encoder(architecture))
        command = ["train", "--config", encoder, "--data", str(small_corpus), "--out", str(out)]
        assert main([*command, *overrides]) == 0
        return out

    return train
