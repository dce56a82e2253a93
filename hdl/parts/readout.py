"""The aim neurons as most rules have them: a layer that learns to predict each aim's reward."""

from amaranth import Mux

from bnnbot.golden.parts.readout import readout_layer, score_shift
from bnnbot.golden.parts.reward import SLOWEST
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.parts.annealing import halvings
from bnnbot.hdl.parts.reward import DeltaFactors
from bnnbot.hdl.parts.winner import Heats, Jitter, Winner
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.sequencing.actions import Route, start
from bnnbot.hdl.sequencing.circuit import Circuit
from bnnbot.hdl.streams import Vector, ended, new_vector

TAPS = 8


class Readout:
    """The part of `circuit` that scores the aims, and learns from each wave's reward.

    If its spikes come several `abreast`, it also picks the aim in `Heats` where it can.
    """

    def __init__(self, circuit: Circuit, abreast: int = 1) -> None:
        self._circuit = circuit
        m, network, reg = circuit.m, circuit.network, circuit.registers
        in_one_word = 2 * TAPS <= network.aims <= circuit.fabric.graded_lanes
        plain = not (network.strict_reward or network.keeps_scores)
        self._heats = abreast > 1 and plain and in_one_word and network.aims.bit_count() == 1
        taps = TAPS if self._heats else 1
        self.synapses = circuit.layer(readout_layer(network), abreast, taps=taps)
        self.aimed = circuit.latch_aims()
        """The bin that the wave was aimed at."""

        self.halvings = halvings(circuit)
        slowness = reg.readout_slowness + self.halvings
        self._delta = circuit.add(
            "delta",
            DeltaFactors(network),
            landing=circuit.landing,
            slowness=register(m, Mux(slowness > SLOWEST, SLOWEST, slowness)),
        )

    def scores(self) -> tuple[Vector, list[Route]]:
        """The stream of scores during a `SUM` sweep, and the routes that it needs."""
        circuit, sums = self._circuit, self.synapses.sums
        score = sums.p.value.shift_left(score_shift(circuit.network))
        scores = new_vector(score.shape())
        Pipeline(circuit.m, sums.valid, sums.p.last).emit(scores, score)
        if not circuit.network.strict_reward:
            return scores, []
        jitter = circuit.add("jitter", Jitter(score.shape()), bits=circuit.explore_bits)
        return jitter.noisy, [Route(scores, jitter.scores)]

    def choose(self, scores: Vector, *routes: Route) -> Bits:
        """Add the steps that sum the loaded spikes, and pick the best of `scores`."""
        circuit, shape = self._circuit, scores.p.value.shape()
        winner: Heats | Winner
        if self._heats:
            winner = circuit.add("heats", Heats(shape, circuit.network.aims, TAPS))
            circuit.m.d.comb += winner.later.eq(self.synapses.later)
        else:
            winner = circuit.add_winner(shape)
        sweep = start(self.synapses.sweep, op=Sweep.SUM)
        circuit.step(sweep, *routes, Route(scores, winner.scores), until=winner.done)
        return winner.winner

    def settle(self) -> None:
        """Add a step that waits for the sums which still pass after `Heats` have chosen."""
        if self._heats:
            self._circuit.step(until=~delay(self._circuit.m, self.synapses.sums.valid))

    def learn(self, *hearers: Vector) -> None:
        """Add the steps that move the loaded traces' counters by `rate * (reward - prediction)`.

        That difference is also sent to any `hearers`, on the scale of rewards.
        """
        self.judge(*hearers)
        self.update()

    def judge(self, *hearers: Vector) -> None:
        """Add the first half of `learn`, which ends when the `hearers` have heard."""
        circuit, delta, synapses = self._circuit, self._delta, self.synapses
        circuit.step(
            start(delta.begin, aimed=self.aimed),
            start(synapses.sweep, op=Sweep.SUM),
            Route(synapses.sums, delta.sums),
            Route(delta.factors, synapses.post),
            *(Route(delta.errors, hearer) for hearer in hearers),
            until=ended(delta.factors),
        )

    def update(self) -> None:
        """Add the second half."""
        circuit = self._circuit
        circuit.sweep(self.synapses, Sweep.LEARN, when=circuit.registers.readout_learns)
