"""iCESugar: an iCE40 UP5K behind its iCELink, a microcontroller whose top baud rate is unstated."""

from dataclasses import replace

from bnnbot.boards.catalog import icebreaker

BOARD = replace(
    icebreaker.BOARD,
    name="icesugar",
    platform="icesugar:ICESugarPlatform",
    programmer=("icesprog",),
    baud=1_000_000,
)
