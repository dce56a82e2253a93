"""Weight perturbation on a binary output layer: flip, aim, revert, and keep what reward repays.

A wave leaves on every tick, so a trial cannot wait for its verdict with the weights still flipped.
It is reverted at once and latched, and made again in proportion to the advantage when its wave
lands. A flip is kept once such verdicts have carried its counter across zero.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bnnbot.golden import wiring
from bnnbot.golden.bandit import Bandit, bandit_rates
from bnnbot.golden.hidden import Hidden, hidden_regions
from bnnbot.golden.network import Network
from bnnbot.golden.rules.rstdp import hidden_layer
from bnnbot.golden.state import Field, Region, State
from bnnbot.golden.tick import Landing, Tick
from bnnbot.golden.winner import winner

DOUBT = 8
"""How far below zero the counters start, which is near enough for a trial to flip them."""


class Model(Bandit):
    """A trial flips one aim neuron's active weights that are within `trial_depth` of flipping."""

    RATES: ClassVar[Mapping[str, Field]] = {
        **bandit_rates(slowness=2),
        "trial_chance": Field(8, default=64),
        "trial_depth": Field(7, default=16),
    }

    def __init__(self, network: Network, state: Mapping[str, ArrayLike]) -> None:
        super().__init__(network, state)
        self.hidden = Hidden(self, hidden_layer(network))

    @classmethod
    def regions(cls, network: Network) -> dict[str, Region]:
        """The window, the readout and the hidden layer."""
        return super().regions(network) | hidden_regions(network, hidden_layer(network))

    @classmethod
    def power_on(cls, network: Network, seed: int) -> State:
        """A random hidden layer, and a readout that aims head-on but doubts it."""
        state = super().power_on(network, seed)
        state["readout"] *= DOUBT
        return state | wiring.first_layer(network, hidden_layer(network), seed)

    def aim(self, tick: Tick) -> int:
        """On a share `trial_chance / 256` of the ticks, aim with one neuron's weights flipped."""
        reg, aims, spikes = self.registers, self.network.aims, self.hidden.fire()
        luck, lot = divmod(self.draw(1).item(), 256)
        tried = np.arange(aims) == lot % (1 << (aims - 1).bit_length())
        self.perturbed[self.tag()] = tried & (luck < reg.trial_chance)
        self.push(reg.trial_depth, spikes)
        self.scores = self.readout.sums(spikes)
        self.push(-reg.trial_depth, spikes)
        return winner(self.scores)

    def learn(self, landing: Landing) -> None:
        """Pass the verdict on the wave's trial."""
        self.reinforce(landing, self.hidden.spikes)
