"""What the tools must be told for each family of FPGA that YoWASP can build."""

from collections.abc import Mapping
from typing import NamedTuple


class Family(NamedTuple):
    """The tools' settings for a family of FPGA."""

    name: str
    """As Yosys and nextpnr spell it."""
    prelude: str
    synthesis: str
    placing: str
    suffix: str
    logic_cell: str
    block_cell: str
    """The names of its logic and of its block RAM in nextpnr's report."""
    pull_up: Mapping[str, object]
    """The attributes that pull a pin up."""


ICE40_HX = Family(
    "ice40",
    # Tiny memories go into flip-flops, which leaves the few block RAMs for synapses.
    'proc; memory_collect; setattr -set ram_style "logic" r:SIZE<=32',
    "-dffe_min_ce_use 4",
    "--placer-heap-timingweight 30",
    ".bin",
    "ICESTORM_LC",
    "ICESTORM_RAM",
    {"PULLUP": 1},
)
# ABC saves area on every path that it thinks shorter than the longest, so it must be told what a
# wire really costs (W, in ps), or it trades carry chains against far too many LUTs.
ICE40_UP = ICE40_HX._replace(
    # Amaranth gives every memory contents, and SPRAM is inferred only for one that has none.
    prelude="delete *single_port*/t:$meminit*; scratchpad -set synth_ice40.abc9.W 2500",
    synthesis=f"-device u {ICE40_HX.synthesis}",
)
ECP5 = Family(
    "ecp5",
    # Small memories go into LUTs, which leaves the block RAMs for synapses.
    "proc; memory_collect; "
    "select -set small r:SIZE<=128 r:WIDTH<=32 %i r:SIZE<=512 r:WIDTH<=8 %i %u; "
    'setattr -set ram_style "distributed" @small r:WR_PORTS>0 %i a:ram_style %d; '
    # Once the design is flattened, Yosys would take minutes to map so many.
    "opt_clean; memory_libmap -lib +/lattice/lutrams_trellis.txt a:ram_style=distributed; "
    "techmap -map +/lattice/lutrams_map_trellis.v t:$__TRELLIS*; "
    'scratchpad -set abc9.script "+&scorr;&sweep;&dc2;&dch,-r;&if,-W,1200;&mfs"',
    "-nowidelut",
    # Every cell comes with its place, so this placer only checks that those are legal.
    "--placer sa --starttemp 1e-9 --router router2",
    ".bit",
    "TRELLIS_COMB",
    "DP16KD",
    {"PULLMODE": "UP"},
)

_BY_PREFIX = {"iCE40UP": ICE40_UP, "iCE40": ICE40_HX, "LFE5": ECP5}


def family_of(device: str) -> Family | None:
    """A device's family, or None if it takes other tools."""
    return next((f for prefix, f in _BY_PREFIX.items() if device.startswith(prefix)), None)
