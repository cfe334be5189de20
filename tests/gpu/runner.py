"""Runs the built command."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class Failure(Exception):
    """A wrong result, a run that failed, or a missing tool."""


@dataclass
class Runner:
    program: Path
    device: int
    folder: Path

    def run(self, *arguments: object, under: Sequence[str] = ()) -> str:
        command = [*under, str(self.program), *map(str, arguments)]
        try:
            done = subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True, check=False
            )
        except OSError as error:
            raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
        if done.returncode != 0:
            said = (done.stdout + done.stderr).strip()
            raise Failure(f"{' '.join(command)}: status {done.returncode}\n{said}")
        return done.stdout

    def report(self, *arguments: object) -> dict[str, Any]:
        return dict(json.loads(self.run(*arguments, "--json")))

    @property
    def on_gpu(self) -> list[str]:
        return ["--backend", "cuda", "--device", str(self.device)]
