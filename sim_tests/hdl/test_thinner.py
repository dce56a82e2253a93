import numpy as np
from bench import beats, bench

from bnnbot.hdl.synapses.thinner import Thinner


@bench(Thinner, dict(inputs=24, beat=4), dict(inputs=16, beat=2), dict(inputs=5, beat=1))
async def test_thinner_lists_the_spikes_in_order(io, inputs, beat):
    for share, held in [(0, 0), (1, 0), (1, 1), *[(0.3, 0), (0.3, 1)] * 5]:
        spikes, listed = io.numbers.random(inputs) < share, []

        def ended(listed=listed):
            if io["spikes.valid"] and io["spikes.payload"]["value"]:
                listed.append(io["index"])
            return io["spikes.valid"] and io["spikes.payload"]["last"]

        io["held"], values = held, beats(spikes, beat)
        for number, value in enumerate(values):
            await io.send("pre", {"value": value, "last": number == len(values) - 1})
            assert not ended()
        assert not (held and listed)
        io["held"] = 0
        assert await io.until(ended) <= spikes.sum() + 5
        assert listed == np.flatnonzero(spikes).tolist()
