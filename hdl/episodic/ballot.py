"""The count of neurons that vote one at a time."""

from amaranth import Cat, Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import VOTES, Kind
from bnnbot.golden.state import Region, State
from bnnbot.hdl.episodic.tally import POLL, Tally
from bnnbot.hdl.episodic.voice import VOICE
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.memory.table import Table
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Job


class Ballot(wiring.Component):
    """Adds `kernel[expert, kind, distance]` to the votes for the bin of each `voice`.

    `poll` and `votes` are those of a `Tally`, and a voice takes as long to count as a vote there.
    """

    expert: Bits
    voice: Job
    poll: Job
    votes: Bits
    scan: Scan

    def __init__(self, kernel: Region, state: State | None = None) -> None:
        self._kernel = Table(kernel, state=state)
        super().__init__(
            {
                "expert": In(1),
                "voice": In(stream.Signature(VOICE, always_ready=True)),
                "poll": In(POLL),
                "votes": Out(VOTES.bits + 1),
                "scan": In(SCAN),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.kernel = kernel = self._kernel
        wiring.connect(m, wiring.flipped(self.scan), kernel.scan)
        m.submodules.tally = tally = Tally()
        wiring.connect(m, wiring.flipped(self.poll), tally.poll)
        voice = self.voice.p
        votes = self.voice.valid & (voice.kind != Kind.NONE)
        m.d.comb += [
            kernel.read.valid.eq(votes),
            kernel.read.p.address.eq(Cat(voice.distance, voice.kind, self.expert)),
            tally.vote.valid.eq(votes),
            tally.vote.p.bin.eq(voice.bin),
            tally.weight.eq(kernel.data),
            self.votes.eq(tally.votes),
        ]
        return m
