"""The first hidden layer as most rules have it: XNOR-popcount on the window, under homeostasis."""

from bnnbot.golden import homeostasis
from bnnbot.golden.history import History
from bnnbot.golden.homeostasis import BOOSTS, PERIOD, STEP
from bnnbot.golden.learner import Learner
from bnnbot.golden.network import Network
from bnnbot.golden.state import Array, Field, Region
from bnnbot.golden.synapses import Layer, Synapses

HIDDEN_RATES = {
    "threshold_rise": STEP._replace(default=4),
    "threshold_fall": STEP._replace(default=1),
}


def hidden_regions(network: Network, layer: Layer) -> dict[str, Region]:
    """The layer's synapses, its thresholds and its latched spikes."""
    return {
        "hidden": layer.region,
        "thresholds": homeostasis.threshold_region(layer),
        "spikes": Region((network.tags, layer.neurons), {"spikes": Field(1)}),
    }


class Hidden:
    """The part of `learner` that turns the window into spikes."""

    def __init__(self, learner: Learner, layer: Layer) -> None:
        self.learner = learner
        self.synapses = Synapses(layer, learner.arrays)
        self.thresholds = learner.arrays[f"{layer.name}_threshold"]
        self.spikes = History(learner.arrays["spikes"])

    def fire(self) -> Array:
        """Spike at the present window, latch the spikes, and move the thresholds."""
        learner, reg, tag = self.learner, self.learner.registers, self.learner.tag()
        sums = self.synapses.sums(learner.frames.replay(tag, learner.network.frames))
        spikes = homeostasis.fire(sums, self.thresholds)
        self.spikes.record(tag, spikes)
        if reg.clock % PERIOD == 0:
            boost = BOOSTS[min(reg.stage, len(BOOSTS) - 1)]
            rise, fall = reg.threshold_rise << boost, reg.threshold_fall << boost
            homeostasis.regulate(self.synapses.layer, self.thresholds, spikes, rise, fall)
        return spikes
