"""The CSV form of a trace, as programs write it and as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from bnnbot.golden.errors import BnnbotError
from bnnbot.host.game.scene import Arena
from bnnbot.host.game.trace import COLUMNS, Trace
from bnnbot.host.game.trace_checks import FIELD_COLUMNS, NumberedRow, checked_pieces

MOST_TITLE_LINES = 50
_FORMATS = {"round": "%d", "tick": "%d", "my_heading": "%.5f", "enemy_heading": "%.5f"}


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def csv_formats(arena: Arena) -> dict[str, str]:
    """The format of each column. A field that is not 800x600 adds two constant columns."""
    formats = {column: _FORMATS.get(column, "%.3f") for column in COLUMNS}
    if arena != Arena():
        formats |= dict(zip(FIELD_COLUMNS, (f"{arena.width:g}", f"{arena.height:g}"), strict=True))
    return formats


def parse_csv(lines: Iterator[str]) -> Iterator[Trace]:
    """Yield the trace in pieces."""
    try:
        header = _find_header(lines)
        yield from checked_pieces(_rows(lines, header), Arena())
    except csv.Error as error:
        raise BnnbotError(f"it is not valid CSV ({error}): is a quote left open?") from None


def _names(cells: Sequence[str]) -> list[str]:
    """Column names, whatever their case and spacing."""
    return ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]


def _find_header(lines: Iterator[str]) -> _Header:
    for number, line in enumerate(islice(lines, MOST_TITLE_LINES), 1):
        for delimiter in ",;\t|":
            names = _names(next(csv.reader([line], delimiter=delimiter), []))
            missing = [column for column in COLUMNS if column not in names]
            if len(missing) > len(COLUMNS) - 2:
                continue
            if missing:
                raise BnnbotError(f"line {number}: the header lacks {', '.join(missing)}")
            if twice := [column for column in COLUMNS if names.count(column) > 1]:
                raise BnnbotError(f"line {number}: the header has two columns named {twice[0]}")
            while not names[-1]:
                names.pop()
            return _Header(number, delimiter, names)
    raise BnnbotError(
        f"found no header: a trace is UTF-8 text with the columns {','.join(COLUMNS)}"
    )


def _rows(lines: Iterator[str], header: _Header) -> Iterator[NumberedRow]:
    sized = all(column in header.names for column in FIELD_COLUMNS)
    columns = COLUMNS + FIELD_COLUMNS if sized else COLUMNS
    wanted, width = itemgetter(*map(header.names.index, columns)), len(header.names)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        line = header.line + reader.line_num
        if len(cells) != width and _filled(cells if len(cells) < width else cells[width:]):
            raise BnnbotError(f"line {line} has {len(cells)} cells, and the header has {width}")
        try:
            yield line, list(map(float, wanted(cells)))
        except (ValueError, IndexError):
            if not _filled(cells) or _names(cells[:width]) == header.names:
                continue  # A blank row, or the header again.
            yield line, [_number(line, *cell) for cell in zip(columns, wanted(cells), strict=True)]


def _filled(cells: Sequence[str]) -> bool:
    return any(cell.strip() for cell in cells)


def _number(line: int, column: str, text: str) -> float:
    """Read a number as a spreadsheet may write it. A comma is a decimal comma."""
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise BnnbotError(f"line {line}: {column} is {text[:40]!r}, not a number") from None
