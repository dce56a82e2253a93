"""Writing files so that a crash never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bnnbot.golden.errors import BnnbotError


def require_writable(path: Path) -> None:
    """Refuse a path that `replacing` could not write. Call it before a long run, too."""
    if path.exists() and not path.is_file():
        raise BnnbotError(f"cannot write {path}: it is not a regular file")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise BnnbotError(f"cannot write {path}: {path.parent} is not a folder that you may write")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block finishes."""
    require_writable(path)
    draft = path.resolve().with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)
