import numpy as np
from amaranth import signed, unsigned
from bench import bench

from bnnbot.golden.winner import jitter, winner
from bnnbot.hdl.parts.winner import Heats, Jitter, OneHot, Winner


@bench(Winner, dict(shape=signed(3), neurons=7), dict(shape=unsigned(19), neurons=64))
async def test_winner(io, shape, neurons):
    least = -(1 << shape.width - 1) * shape.signed
    for _ in range(40):
        scores = least + io.numbers.integers(0, 1 << shape.width, neurons)
        await io.send_vector("scores", scores, idle=0.2)
        assert await io.until("done") == 2
        assert io["winner"] == winner(scores)


@bench(Heats, dict(shape=signed(3), neurons=16, taps=4), dict(shape=signed(19), neurons=8, taps=2))
async def test_heats(io, shape, neurons, taps):
    for _ in range(40):
        scores = io.numbers.integers(-(1 << shape.width - 1), 1 << shape.width - 1, neurons)
        for first, *later in scores.reshape(taps, -1).T:
            io["later"] = sum(
                int(s) % 2**shape.width << n * shape.width for n, s in enumerate(later)
            )
            await io.send("scores", {"value": first})
        assert await io.until("done") == 1 + taps.bit_length()
        assert io["winner"] == winner(scores)


@bench(Jitter, dict(shape=signed(19)))
async def test_jitter(io, shape):
    draws, noisy = io.numbers.integers(0, 1 << 16, (16, 8)), io.monitor("noisy")
    io.supply("noise", draws.ravel())
    for bits, noise in enumerate(draws):
        io["bits"], scores = bits, io.numbers.integers(-(1 << 18), 1 << 18, 8)
        await io.cycles()
        await io.send_vector("scores", scores, idle=0.2)
        assert (await io.take_vector(noisy))[0] == jitter(scores, bits, noise).tolist()


@bench(OneHot, dict(neurons=5))
async def test_one_hot(io, neurons):
    spikes = io.monitor("spikes")
    for neuron, row in enumerate(np.eye(neurons, dtype=int)):
        await io.send("send", {"neuron": neuron})
        expected = row.tolist(), io.now + 2
        assert await io.take_vector(spikes) == expected
