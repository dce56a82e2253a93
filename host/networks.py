"""What `--network` means: the name of a rule, or a network file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from importlib import resources
from pathlib import Path
from typing import Any

from bnnbot.boards.catalog import DEFAULT_BOARD, find_board
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network
from bnnbot.golden.rules import NETWORKS, model_class, module_name
from bnnbot.host.files import replacing

DEFAULT_NETWORK = "recall"
FORMAT_VERSION = 1
LARGEST_FILE = 1 << 20

_BOARD_SIZED = ("episodes", "key_bytes")


def load_network(source: str | Path, board: str = DEFAULT_BOARD) -> Network:
    """The network of a name or a file, with any episodic layer sized for `board`."""
    if source in NETWORKS:
        evolved = resources.files("bnnbot.host").joinpath(f"{source}.json")
        if not evolved.is_file():
            return find_board(board).filled(NETWORKS[str(source)])
        source = Path(str(evolved))
    if not Path(source).is_file():
        raise BnnbotError(f"{source} is neither a file nor a network: {', '.join(NETWORKS)}")
    if Path(source).stat().st_size > LARGEST_FILE:
        raise BnnbotError(f"{source}: a network file is at most {LARGEST_FILE >> 20} MiB")
    try:
        document = _folded(json.loads(Path(source).read_bytes(), object_pairs_hook=_unrepeated))
        if document.get("version") != FORMAT_VERSION:
            found = json.dumps(document.get("version"))
            raise BnnbotError(f"its version is {found}, and this release reads {FORMAT_VERSION}")
        return from_fields(document.get("network"), board)
    except (BnnbotError, RecursionError, ValueError) as error:
        raise BnnbotError(f"{source} is not a usable network file: {error}") from error


def save_network(path: Path, network: Network) -> None:
    """Write a network file, which leaves the size of an episodic layer to the board."""
    lines = [
        f"    {json.dumps(name)}: {json.dumps(value)}"
        for name, value in asdict(network).items()
        if name not in _BOARD_SIZED
    ]
    body = ",\n".join(lines)
    with replacing(path) as draft:
        text = f'{{\n  "version": {FORMAT_VERSION},\n  "network": {{\n{body}\n  }}\n}}\n'
        draft.write_text(text, "utf-8")


def from_fields(values: object, board: str = DEFAULT_BOARD) -> Network:
    """The network that a JSON object describes. What it leaves out is as its rule has it."""
    given = _folded(values)
    rule = str(given.pop("rule", "")).strip().lower()
    module_name(rule)
    return adjusted(find_board(board).filled(NETWORKS[rule]), given)


def adjusted(network: Network, values: Mapping[str, Any]) -> Network:
    """`network` with some parameters or rates replaced by JSON values, whose types are checked."""
    parameters = [field.name for field in fields(Network) if field.name != "rule"]
    known_rates = model_class(network).RATES
    changes, rates = {}, dict(network.rates)
    for name, value in values.items():
        if name == "rates":
            rates = {rate: _typed(rate, n, 0) for rate, n in _folded(value).items()}
        elif name in known_rates:
            rates[name] = _typed(name, value, 0)
        elif name in parameters:
            changes[name] = _typed(name, value, _EXAMPLES.get(name, getattr(network, name)))
        else:
            known = ", ".join([*parameters, *known_rates])
            raise BnnbotError(f"{network.rule} has no setting {name!r}; it has {known}")
    network = replace(network, rates=rates, **changes)
    model_class(network).check(network)
    return network


_EXAMPLES = {"wiring": (0,), "code": (("feature", 0.0),)}


def _typed(name: str, value: Any, example: Any) -> Any:  # noqa: ANN401
    """`value` in the type of `example`, if JSON could have meant that."""
    if isinstance(example, tuple) and isinstance(value, list):
        if not isinstance(example[0], str):
            return tuple(_typed(name, item, example[0]) for item in value)
        if len(value) == len(example):
            return tuple(_typed(name, *pair) for pair in zip(value, example, strict=True))
    elif isinstance(example, str) and isinstance(value, str):
        return value.strip().lower()
    elif isinstance(example, int | float) and isinstance(value, int | float):
        number = type(example)(value) if abs(value) < 1 << 53 else None
        if number == value:
            return number
    raise BnnbotError(
        f"{name} takes values like {json.dumps(example)}, not {json.dumps(value)[:40]}"
    )


def _folded(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BnnbotError(f"expected a JSON object, not {json.dumps(value)[:40]}")
    return _unrepeated([(name.strip().lower(), item) for name, item in value.items()])


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    unique: dict[str, Any] = {}
    for name, value in pairs:
        if unique.setdefault(name, value) != value:
            raise BnnbotError(f"{name} is given twice")
    return unique
