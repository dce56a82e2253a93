from dataclasses import replace

import numpy as np
import pytest
from amaranth import Module
from amaranth.lib import wiring
from bench import assert_same_state, beats, bench, random_state

from bnnbot.golden import synapses
from bnnbot.golden.synapses import GAIN, Layer
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.memory.ram import SharedRam
from bnnbot.hdl.synapses import Synapses

XNOR = Layer("w", 40, 6, 1, bipolar=True, masked=True)
COUNTED_XNOR = Layer("w", 21, 5, 4, bipolar=True, factor_bits=4)
GRADED = Layer("w", 13, 7, 12, graded=True, factor_bits=9)
BY_INPUT = replace(GRADED, by_input=True)
BINARY = Layer("w", 16, 4, 6, factor_bits=8)
PRUNED = Layer("w", 22, 5, 5, bipolar=True, pruned=True)
TRACED = Layer("w", 16, 3, 8, bipolar=True, masked=True, trace_bits=7, factor_bits=5)


def start_state(layer, seed=0):
    state = random_state([layer.region], seed, extremes=0.3)
    if layer.masked:  # Each neuron's wiring ends somewhere else, and the first has none.
        ends = np.linspace(0, layer.inputs, layer.neurons)[:: -1 if seed else 1, None]
        state["w_mask"] &= np.arange(layer.inputs) < ends
    return state


class OnSharedRam(wiring.Component):
    """An engine whose memory is the second part of a single-port RAM."""

    def __init__(self, layer, lanes, beat):
        self.shared = SharedRam(64, 128)
        self.other = self.shared.divide(GRADED.region, 4, 1)
        ram = self.shared.divide(layer.region, lanes, 1, start_state(layer))
        self.engine = Synapses(layer, lanes, beat, ram)
        super().__init__(self.engine.signature)

    def elaborate(self, platform):
        m = Module()
        m.submodules += [self.shared, self.engine, self.other]
        wiring.connect(m, wiring.flipped(self), self.engine)
        for name in ("address", "shift", "clear", "incoming"):
            m.d.comb += getattr(self.other.scan, name).eq(getattr(self.scan, name))
        return m


def engine(layer, lanes, beat, shared=False):
    if shared:
        return OnSharedRam(layer, lanes, beat)
    return Synapses(layer, lanes, beat, start_state(layer))


async def exercise(io, layer, lanes, beat, state, sums):
    model = synapses.Synapses(layer, state)
    limit = 1 << layer.factor_bits - 1
    ops = list(Sweep)[1 : 5 if layer.trace_bits else 2]
    await io.until(lambda: not io["busy"])
    for op in ops * (24 // len(ops)):
        pre = io.numbers.integers(0, 2, layer.inputs, dtype=np.int32)
        post = io.numbers.integers(-limit, limit, layer.neurons) * io.numbers.integers(
            0, 2, layer.neurons
        )
        post = post.clip(-1 if limit == 2 else -limit)
        gain = io.random.choice([GAIN.least, GAIN.most, io.random.randint(GAIN.least, GAIN.most)])
        await io.send_vector("post", post, idle=0.2)
        await io.send_vector("pre", beats(pre, beat), idle=0.2)
        await io.until("loaded")
        await io.send("sweep", {"op": op, "gain": gain})
        await io.until("done")
        match op:
            case Sweep.LEARN:
                model.learn(post, pre)
            case Sweep.TAG:
                model.tag(post, pre)
            case Sweep.DECAY:
                model.decay(gain)
            case Sweep.REINFORCE:
                model.reinforce(gain)
        await io.send("sweep", {"op": Sweep.SUM})
        await io.until("done")
        assert (await io.take_vector(sums))[0] == model.sums(pre).tolist()


@bench(
    engine,
    dict(layer=XNOR, lanes=16, beat=8),
    dict(layer=XNOR, lanes=40, beat=40),
    dict(layer=XNOR, lanes=8, beat=8, shared=True),
    dict(layer=COUNTED_XNOR, lanes=5, beat=1),
    dict(layer=PRUNED, lanes=6, beat=2),
    dict(layer=GRADED, lanes=1, beat=1),
    dict(layer=GRADED, lanes=13, beat=1),
    dict(layer=GRADED, lanes=4, beat=1, shared=True),
    dict(layer=BY_INPUT, lanes=1, beat=1),
    dict(layer=BY_INPUT, lanes=3, beat=1),
    dict(layer=BY_INPUT, lanes=7, beat=1),
    dict(layer=BY_INPUT, lanes=4, beat=1, shared=True),
    dict(layer=BINARY, lanes=8, beat=2),
    dict(layer=TRACED, lanes=8, beat=8),
)
async def test_engine_equals_model(io, layer, lanes, beat, shared=False):
    sums, first, second = io.monitor("sums"), start_state(layer), start_state(layer, seed=1)
    await exercise(io, layer, lanes, beat, first, sums)
    # New wiring comes in as the old state goes out, and the engine must notice.
    assert_same_state(await io.scan(layer.region, lanes, second), first)
    await exercise(io, layer, lanes, beat, second, sums)
    await io.reset()
    await io.until(lambda: not io["busy"])
    assert_same_state(await io.scan(layer.region, lanes), second)


@bench(
    engine, dict(layer=GRADED, lanes=4, beat=1), dict(layer=GRADED, lanes=4, beat=1, shared=True)
)
async def test_a_sweep_takes_a_cycle_a_word_for_each_use_of_a_port(
    io, layer, lanes, beat, shared=False
):
    await io.send_vector("post", [1] * layer.neurons)
    await io.send_vector("pre", [1] * layer.inputs)
    await io.until("loaded")
    for op, uses in ((Sweep.SUM, 1), (Sweep.LEARN, 1 + shared)):
        await io.send("sweep", {"op": op})
        assert 0 < await io.until("done") - uses * layer.neurons * 4 <= 9


@bench(engine, dict(layer=BY_INPUT, lanes=4, beat=1))
async def test_stored_by_input_only_spikes_take_time(io, layer, lanes, beat):
    model, sums = synapses.Synapses(layer, start_state(layer)), io.monitor("sums")
    for spikes in (0, 5, layer.inputs):
        pre = (np.arange(layer.inputs) >= layer.inputs - spikes).astype(np.int32)
        await io.send_vector("pre", 1 - pre)  # These are added up too, and must be forgotten.
        await io.cycles(8)
        await io.send_vector("pre", pre)
        # Only the first sweep finds its first group added up already.
        for first_sum in (6, 6 + spikes + 1):
            await io.send("sweep", {"op": Sweep.SUM})
            ordered, cycles = io.now, await io.until("done")
            assert await io.take_vector(sums) == (model.sums(pre).tolist(), ordered + first_sum)
            assert cycles == first_sum + lanes + (spikes + 1 + lanes) + 2


@bench(engine, dict(layer=BY_INPUT, lanes=4, beat=1))
async def test_weights_written_after_the_spikes_are_the_ones_summed(io, layer, lanes, beat):
    sums, state, pre = io.monitor("sums"), start_state(layer, seed=1), np.ones(layer.inputs, int)
    await io.send_vector("pre", pre)
    await io.scan(layer.region, lanes, state)
    await io.send("sweep", {"op": Sweep.SUM})
    assert (await io.take_vector(sums))[0] == synapses.Synapses(layer, state).sums(pre).tolist()


def test_the_model_counts_agreements_among_wired_synapses():
    state = {"w": np.array([[0, -1, 0, -1]]), "w_mask": np.array([[1, 1, 1, 0]])}
    model = synapses.Synapses(Layer("w", 4, 1, 1, bipolar=True, masked=True), state)
    assert model.sums(np.array([1, 0, 0, 0])).tolist() == [2]


def test_counters_saturate_in_the_model():
    state = {"w": np.array([[6, -7, 0]])}
    model = synapses.Synapses(Layer("w", 3, 1, 4, bipolar=True, factor_bits=4), state)
    model.learn(np.array([3]), np.array([1, 0, 0]))
    assert state["w"].tolist() == [[7, -8, -3]]


def test_a_beat_must_divide_the_lanes():
    with pytest.raises(ValueError, match="must divide"):
        Synapses(XNOR, lanes=12, beat=8)
    with pytest.raises(ValueError, match="1, 2 or 4 inputs at a time"):
        Synapses(BY_INPUT, lanes=13, beat=13)
