"""Reading recorded battles, a few rounds at a time so that memory stays flat."""

import gzip
import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import numpy as np

from bnnbot.golden.errors import BnnbotError
from bnnbot.host.game.trace import Trace
from bnnbot.host.game.trace_csv import parse_csv

LONGEST_LINE = 1 << 20


def open_text(path: Path, mode: str = "r") -> TextIO:
    """Open a text file, compressed if its name ends in .gz or .xz."""
    opener = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix.lower(), open)
    encoding = "utf-8-sig" if mode == "r" else "utf-8"
    file: TextIO = opener(path, f"{mode}t", encoding=encoding, errors="replace")  # type: ignore[operator]
    return file


def read_chunks(path: Path) -> Iterator[Trace]:
    """Read a battle in pieces, each of whole rounds."""
    with _reading(path) as file:
        yield from _whole_rounds(parse_csv(iter(partial(file.readline, LONGEST_LINE), "")))


def read_trace(path: Path) -> Trace:
    """Read a whole battle."""
    chunks = list(read_chunks(path))
    return Trace(chunks[0].arena, np.concatenate([chunk.table for chunk in chunks]))


@contextmanager
def _reading(path: Path) -> Iterator[TextIO]:
    try:
        with open_text(path) as file:
            yield file
    except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error) as error:
        raise BnnbotError(f"{path}: the archive is truncated or damaged ({error})") from None
    except BnnbotError as error:
        raise BnnbotError(f"{path}: {error}") from None


def _whole_rounds(pieces: Iterable[Trace]) -> Iterator[Trace]:
    held = None
    for piece in pieces:
        if held is not None:
            piece = Trace(piece.arena, np.concatenate([held.table, piece.table]), held.start)
        cut = int(np.flatnonzero(~piece.same_round()).max(initial=-1)) + 1
        if cut:
            yield Trace(piece.arena, piece.table[:cut], piece.start)
        held = Trace(piece.arena, piece.table[cut:], piece.start + cut)
    if held is None:
        raise BnnbotError("it holds no ticks")
    yield held
