"""`bnnbot rebuild`, on copies of the real page and limits, with stand-ins for the tools."""

import shutil
import tomllib
from pathlib import Path

import pytest
from battle_tools import command, refusal
from stand_in_tools import StandInTools

from bnnbot.boards.catalog import BOARD_NAMES
from bnnbot.golden.rules import NETWORKS

ROOT = Path(__file__).parents[2]
PAGE, LIMITS = Path("docs/boards.md"), Path("constraints/limits.toml")


@pytest.fixture
def tools(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (PAGE, LIMITS):
        path.parent.mkdir()
        shutil.copy(ROOT / path, path)
    return StandInTools(monkeypatch)


def row(board, rule):
    (line,) = (n for n in PAGE.read_text().splitlines() if n.startswith(f"| `{board}` | `{rule}`"))
    return [cell.strip() for cell in line.split("|")[4:-1]]


def test_every_board_and_rule_is_built_once_and_recorded(tools):
    for _ in range(2):
        done = command("rebuild")
        assert done.returncode == 0, done.stderr
        assert len(tools.routed) == 3 * len(BOARD_NAMES) + len(NETWORKS)
    limits = tomllib.loads(LIMITS.read_text())
    assert sorted(limits) == sorted(BOARD_NAMES)
    assert limits["ulx3s-85f"].keys() == {"clock_mhz", *NETWORKS}
    assert limits["icebreaker"]["rstdp"] == {"ICESTORM_LC": 1030, "ICESTORM_RAM": 2}
    assert row("ulx3s-85f", "pcn") == ["900", "3/208", "100", "150.0", "1/1"]
    assert row("ulx3s-85f", "recall")[-1] == "3/3"
    before, after = ((folder / PAGE).read_text() for folder in (ROOT, Path()))
    prose = [[n for n in page.splitlines() if not n.startswith("|")] for page in (before, after)]
    assert prose[0] == prose[1]


def test_a_failure_keeps_its_old_figures_and_stops_no_other_build(tools):
    old = tomllib.loads(LIMITS.read_text())
    tools.fmax = lambda seed, ripup: 47 + seed / 2
    done = command("rebuild", "--boards", "icepi-zero", "icesugar", "--every-seed")
    assert done.returncode == 1
    assert done.stderr.endswith("keep their old figures: recall on icepi-zero\n")
    assert row("icesugar", "recall") == ["1,000", "2/30", "48", "49.5", "4/5"]
    assert "icesugar meets its clock by only 3.1%" in done.stderr
    new = tomllib.loads(LIMITS.read_text())
    assert new.pop("icesugar") != old.pop("icesugar")
    assert new == old


def test_more_seeds_are_counted_without_changing_the_bitstream(tools):
    tools.fmax = lambda seed, ripup: [51, 40, 60, 40, 40][seed - 1]
    done = command("rebuild", "--boards", "icesugar")
    assert row("icesugar", "recall")[-2:] == ["51.0", "2/5"]
    assert tools.packed == [1]
    assert "from only 2 of its seeds" in done.stderr


def test_wrong_files_are_refused_before_any_build(tools):
    assert "no table" in refusal("rebuild", "--page", shutil.copy(LIMITS, "other.md"))
    assert "checkout's files" in refusal("rebuild", "--limits", shutil.copy(PAGE, "other.toml"))
    assert not tools.routed
