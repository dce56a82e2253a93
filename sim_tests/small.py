"""Networks small enough for a slow simulator."""

from dataclasses import replace

from bnnbot.golden.rules import NETWORKS


def small(rule="rstdp", **changes):
    full = NETWORKS[rule]
    sizes = {
        "frame_bits": 13,
        "frames": 2,
        "hidden": (16,) * len(full.hidden),
        "aims": 8,
        "tags": 16,
    }
    if full.episodes:
        sizes |= {"episodes": 24, "key_bytes": 2}
    return replace(full, **sizes | changes)
