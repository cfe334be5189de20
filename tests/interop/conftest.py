import os

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PELLICLE", os.path.abspath(os.environ["PELLICLE"]))
    monkeypatch.chdir(tmp_path)
