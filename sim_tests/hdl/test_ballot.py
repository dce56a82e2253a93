import numpy as np
from bench import bench, random_state
from small import small

from bnnbot.golden.parts.episodic import VOTES, Kind, episodic_regions
from bnnbot.golden.parts.votes import REACH
from bnnbot.hdl.episodic.ballot import Ballot
from bnnbot.hdl.episodic.tally import POLL_LATENCY, VOTE_CYCLES

KERNEL = episodic_regions(small("recall"))["kernel"]
BINS = [0, 1, 2, 63]
"""So few that neighbouring neurons often vote for the same one, and some overflow."""


@bench(lambda: Ballot(KERNEL, random_state([KERNEL])))
async def test_ballot(io):
    kernel = random_state([KERNEL])["kernel"].reshape(2, len(Kind), REACH)
    for expert, neurons in ((0, 60), (1, 60), (0, 500)):
        await io.send("poll", *({"bin": bin_, "clear": 1} for bin_ in BINS))
        io["expert"], votes = expert, np.zeros(64, int)
        for _ in range(neurons):
            distance, kind = io.random.randrange(REACH), io.random.choice(list(Kind))
            (bin_,) = io.random.choices(BINS, [5, 3, 1, 1])
            await io.send("voice", {"bin": bin_, "distance": distance, "kind": kind}, idle=0.1)
            votes[bin_] += kernel[expert, kind, distance] * (kind != Kind.NONE)
        await io.cycles(VOTE_CYCLES - 1)
        for bin_ in BINS:
            await io.send("poll", {"bin": bin_})
            await io.cycles(POLL_LATENCY)
            assert min(io["votes"], VOTES.most + 1) == min(votes[bin_], VOTES.most + 1)
    assert votes.max() > VOTES.most
