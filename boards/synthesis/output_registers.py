"""Moves the flip-flops behind an ECP5 block RAM into its own output register.

A block takes 5.8 ns to give its word, and 1 ns with that register, which Yosys does not infer.
"""

from typing import Any

from bnnbot.boards.synthesis.netlist import Cell, Pin, loads_of

_PLAIN = {"CLKMUX": "CLK", "LSRMUX": "LSR", "REGSET": "RESET"}
"""A flip-flop that takes the rising edge and powers up as 0, as the output register does."""


def absorb_registers(module: dict[str, Any]) -> None:
    """Rewrite a module of Yosys's JSON netlist. Every output keeps its value on every cycle."""
    cells = module["cells"]
    loads = loads_of(cells)
    for name, port in module["ports"].items():
        for net in port["bits"]:
            loads[net].append((name, "pin", 0))

    for block in [cell for cell in cells.values() if cell["type"] == "DP16KD"]:
        pins, given = block["connections"], block["parameters"]
        # At 36 bits both ports' outputs are one word, under port B's controls.
        for ports in ["AB"] if int(given["DATA_WIDTH_B"], 2) == 36 else ["A", "B"]:
            outputs = [f"DO{port}{bit}" for port in ports for bit in range(18)]
            heard = {pin: loads[pins[pin][0]] for pin in outputs if loads[pins[pin][0]]}
            if pins[f"RST{ports[-1]}"] != ["0"] or not all(map(_one_input, heard.values())):
                continue
            behind = {pin: load[0][0] for pin, load in heard.items()}
            enables = {_enable(cells[name], pins[f"CLK{ports[-1]}"]) for name in behind.values()}
            if len(enables) != 1 or None in enables:
                continue
            for port in ports:
                given[f"REGMODE_{port}"], pins[f"OCE{port}"] = "OUTREG", list(enables)
            for pin, name in behind.items():
                pins[pin] = cells.pop(name)["connections"]["Q"]


def _one_input(loads: list[Pin]) -> bool:
    return [port for _, port, _ in loads] == ["DI"]


def _enable(cell: Cell, clock: list[int]) -> int | str | None:
    """The net or constant that enables a plain flip-flop on `clock`, or None for any other cell."""
    pins, given = cell["connections"], cell["parameters"]
    if cell["type"] != "TRELLIS_FF" or pins["CLK"] != clock or pins["LSR"] != ["0"]:
        return None
    if any(given.get(name, value) != value for name, value in _PLAIN.items()):
        return None
    return {"1": "1", "CE": pins.get("CE", [None])[0]}.get(given["CEMUX"].strip())
