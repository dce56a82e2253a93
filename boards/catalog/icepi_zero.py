"""Icepi Zero: an ECP5 25F behind an FT231X."""

from dataclasses import replace

from bnnbot.boards.catalog import ulx3s_25f

BOARD = replace(
    ulx3s_25f.BOARD,
    name="icepi-zero",
    platform="icepi_zero:IcepiZero1_3Platform",
    programmer=("openFPGALoader", "--board", "icepi-zero"),
)
