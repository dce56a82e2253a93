"""The learning rules, each the twin of the module of the same name in `bnnbot.hdl.rules`."""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.model import RuleModel
from bnnbot.golden.network import Network
from bnnbot.golden.rules.outside import FILES, find_outside, load_rule_file
from bnnbot.golden.rules.recall_network import RecallNetwork

DEFAULT_NETWORK = "recall"

NETWORKS = {
    "recall": RecallNetwork(frames=1, hidden_bits=8, learned_wiring=True, horizon=20_000),
    "rstdp": Network("rstdp"),
    "sketch": Network("sketch", hidden_bits=8, readout_bits=8, binary_readout=True, dense=True),
    "pcn": Network("pcn", hidden=(256, 128), hidden_bits=4),
    "scff": Network("scff", hidden=(512, 256, 128), aims=32, hidden_bits=2, wide_readout=True),
    "chl": Network("chl", hidden_bits=6),
    "node-perturbation": Network("node-perturbation"),
    "weight-perturbation": Network("weight-perturbation", binary_readout=True),
    "noise": Network("noise"),
    "eprop": Network("eprop", hidden_bits=6, strict_reward=True),
}
"""Each of our own rules, with the network that its name stands for."""


class UnknownRuleError(BnnbotError):
    """No rule has the name."""


def standard_network(rule: str) -> Network:
    """The network that a rule's name stands for, whether the rule is ours or from outside."""
    network: Network = NETWORKS.get(rule) or _outside(rule).NETWORK
    return network


def rule_from_file(path: Path) -> Network:
    """The network of the rule in a Python file, which can then be used by its name."""
    network: Network = load_rule_file(path).NETWORK
    if network.rule in NETWORKS:
        raise BnnbotError(f"{path}: there is already a rule {network.rule!r}; choose another name")
    _outside.cache_clear()
    return network


def model_class(network: Network) -> type[RuleModel]:
    """The golden model of the network's rule."""
    model: type[RuleModel] = import_module(_module("golden", network.rule)).Model
    return model


def gateware_module(network: Network) -> str:
    """The name of the module whose `Rule` is the gateware of the network's rule."""
    return _module("hdl", network.rule)


def _module(side: str, rule: str) -> str:
    if rule in NETWORKS:
        return f"bnnbot.{side}.rules.{rule.replace('-', '_')}"
    return _outside(rule).__name__


@cache
def _outside(rule: str) -> ModuleType:
    if module := find_outside(rule):
        return module
    raise UnknownRuleError(
        f"there is no rule {rule!r}; the rules are {', '.join(NETWORKS)}, those of installed "
        f"packages, and those in the files that {FILES} lists"
    )


def make_model(network: Network, seed: int = 0) -> RuleModel:
    """A golden model of `network` at power-on."""
    model = model_class(network)
    return model(network, model.power_on(network, seed))
