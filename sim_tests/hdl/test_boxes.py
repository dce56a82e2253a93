from amaranth import signed
from bench import bench

from bnnbot.golden.parts.episodic import BOXES, VOTES, smoothed
from bnnbot.hdl.episodic.boxes import Boxes


@bench(lambda aims: Boxes(aims, signed(16)), dict(aims=5), dict(aims=64))
async def test_boxes(io, aims):
    scores = io.monitor("scores")
    for width in [*range(len(BOXES)), 0]:
        votes = io.numbers.integers(0, 2 * VOTES.most, aims).clip(max=VOTES.most)
        io["width"], priors = width, io.numbers.integers(-(1 << 15), 1 << 15, aims)
        await io.send_vector("priors", priors)
        begun = io.now + 1
        await io.send_vector("votes", votes)
        expected = (smoothed(votes.astype("i4"), width) + priors).tolist()
        assert await io.take_vector(scores) == (expected, begun + sum(BOXES[width]) + 9)
