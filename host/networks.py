"""What `--network` means: the name of a rule, a rule's Python file, or a network file."""

import json
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

from bnnbot.boards.catalog import DEFAULT_BOARD, BoardLike, find_board
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network, Room
from bnnbot.golden.rules import (
    DEFAULT_NETWORK,
    NETWORKS,
    UnknownRuleError,
    rule_from_file,
    standard_network,
)
from bnnbot.host.files import replacing
from bnnbot.host.migrations import network_from_version_1
from bnnbot.host.settings import adjusted, folded, unrepeated

FORMAT_VERSION = 2
LARGEST_FILE = 8 << 20


def load_network(source: str | Path, board: BoardLike = DEFAULT_BOARD) -> Network:
    """The network of a name or a file. Sizes that it leaves open are chosen for `board`."""
    if source == DEFAULT_NETWORK:
        return _trained_default(find_board(board).room)
    if source in NETWORKS:
        return NETWORKS[str(source)].fitted(find_board(board).room)
    if Path(source).suffix == ".py":
        return rule_from_file(Path(source)).fitted(find_board(board).room)
    if not Path(source).is_file():
        try:
            return standard_network(str(source)).fitted(find_board(board).room)
        except UnknownRuleError:
            known = ", ".join(NETWORKS)
            raise BnnbotError(f"{source} is neither a file nor a network: {known}") from None
    if Path(source).stat().st_size > LARGEST_FILE:
        raise BnnbotError(f"{source}: a network file is at most {LARGEST_FILE >> 20} MiB")
    try:
        document = folded(json.loads(Path(source).read_bytes(), object_pairs_hook=unrepeated))
        return from_fields(document.get("network"), document.get("version"), board)
    except (BnnbotError, RecursionError, ValueError) as error:
        raise BnnbotError(f"{source} is not a usable network file: {error}") from error


def _trained_default(room: Room) -> Network:
    """The packaged network, which has an instinct."""
    return load_network(Path(str(resources.files("bnnbot.host") / "recall.json"))).fitted(room)


def save_network(path: Path, network: Network) -> None:
    """Write a network file that gives exactly `network`, on any board."""
    values = sorted(to_fields(network).items(), key=lambda item: item[0] == "instinct")
    body = ",\n".join(f"    {json.dumps(name)}: {json.dumps(value)}" for name, value in values)
    with replacing(path) as draft:
        text = f'{{\n  "version": {FORMAT_VERSION},\n  "network": {{\n{body}\n  }}\n}}\n'
        draft.write_text(text, "utf-8")


def to_fields(network: Network) -> dict[str, Any]:
    """The JSON object that describes `network`."""
    values = asdict(network)
    notes: dict[str, Any] = values.pop("notes")
    return values | notes


def from_fields(values: object, version: object, board: BoardLike = DEFAULT_BOARD) -> Network:
    """The network that a JSON object describes. What it leaves out is as its rule has it."""
    if version not in range(1, FORMAT_VERSION + 1):
        found = json.dumps(version)
        raise BnnbotError(f"its version is {found}, and this release reads 1 to {FORMAT_VERSION}")
    given = folded(values)
    given["rule"] = str(given.get("rule", "")).strip().lower()
    standard = standard_network(given["rule"])
    if version == 1:
        given = network_from_version_1(given)
    del given["rule"]
    return adjusted(standard.fitted(find_board(board).room), given)
