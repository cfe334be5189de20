from typing import Any

from numpy.typing import NDArray

__version__: str

def call(
    job: str, arrays: list[tuple[str, NDArray[Any]]], options: str
) -> tuple[list[tuple[str, NDArray[Any]]], str]: ...
def command(line: list[str], launcher: list[str]) -> int: ...
