"""The ring in one memory, which is searched a neuron a cycle."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import VOTES
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.rules.recall_network import SPAN_STEP, RecallNetwork
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.ring import FETCH_LEAD, Ring
from bnnbot.hdl.episodic.tally import POLL_LATENCY, VOTE_CYCLES
from bnnbot.hdl.episodic.voice import hear
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.registers import between, delay, register
from bnnbot.hdl.memory.ram import Ram
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, job


class SerialRing(Ring):
    """A `Ring` in `ram`, with a neuron in each word. Each job but a lesson's ends with `done`.

    `clear` zeroes the votes, in 64 cycles. `recall` adds those of the `span` neurons before
    `cursor` for one `expert`, and is `recalling` meanwhile. Between jobs, `poll` gives a bin's
    `votes` after `poll_latency` cycles.
    """

    clear: Job
    recall: Job
    expert: Bits
    poll: Job
    votes: Bits

    poll_latency = POLL_LATENCY + 2

    def __init__(
        self, network: RecallNetwork, beat: int, ram: Ram, state: State | None = None
    ) -> None:
        self._ram, self.fetch_latency = ram, FETCH_LEAD + 1 + ram.latency
        super().__init__(
            network,
            beat,
            1,
            state,
            clear=In(job()),
            recall=In(job(expert=1, span=16)),
            expert=Out(1),
            poll=In(job(bin=BIN_BITS)),
            votes=Out(VOTES.bits),
        )

    def elaborate(self, platform: object) -> Module:
        m, ballot = self._module(), self._ballot
        m.submodules.ram = ram = self._ram
        wiring.connect(m, wiring.flipped(self.scan), ram.scan)
        walk, recruiting = self._walk(m)
        hearing = Pipeline(m, delay(m, ram.request.valid, ram.latency))
        voice = Value.cast(hear(hearing, ram.data, self.key, self.weights))
        walk.wait(ram.latency + hearing.stages)
        if self._network.attention:
            reads, slot = self._lesson(m, self.review.valid, voice, 1 + walk.stages)
            with m.If(reads):
                m.d.sync += ram.request.p.address.eq(slot)
            with m.If(delay(m, reads)):
                m.d.comb += ram.request.valid.eq(1)
            m.d.comb += self.fetched.eq(ram.data)

        clearing, cleared = count_out(m, self.clear.valid, 1 << BIN_BITS)
        polls = Pipeline(m, self.poll.valid | clearing.valid)
        (poll,) = polls.stage(Cat(Mux(clearing.valid, cleared, self.poll.p.bin), clearing.valid))
        m.d.comb += [
            self.expert.eq(register(m, self.recall.p.expert, self.recall.valid)),
            ballot.expert.eq(self.expert),
            ballot.voice.valid.eq(walk.valid & ~walk.first),
            ballot.voice.payload.eq(voice),
            ballot.poll.valid.eq(polls.valid),
            ballot.poll.payload.eq(poll),
            ram.update.eq(Cat(self.key, register(m, self.recruit.payload, self.recruit.valid))),
        ]
        polls.wait(POLL_LATENCY)
        m.d.comb += self.votes.eq(polls.stage(Mux(ballot.votes[-1], VOTES.most, ballot.votes))[0])

        ends = walk.last | delay(m, recruiting | clearing.last, ram.latency + ram.turnaround)
        m.d.comb += self.done.eq(delay(m, ends, VOTE_CYCLES))
        m.d.comb += self.recalling.eq(between(m, self.recall.valid, self.done))
        return m

    def _walk(self, m: Module) -> tuple[Pipeline, Bits]:
        """Request the word at the cursor and a span before it, or that one word to rewrite.

        Return the reads, and whether the request is a rewrite. The memory is never busy, since a
        rewrite is long over by the next job.
        """
        request, words = self._ram.request, self._ram.depth
        left, address = Signal(range(words + 1), reset_less=True), request.p.address
        wanted = register(m, self.recall.p.span & ~(SPAN_STEP - 1), self.recall.valid)
        too_many = register(m, less(words, wanted))
        starts, walking = delay(m, self.recall.valid, 2), Signal()
        span_ends, at_zero = Signal(), Signal()
        stops = span_ends | at_zero & ~self.full

        m.d.sync += walking.eq(starts | walking & ~stops)
        with m.If(walking):
            m.d.sync += [left.eq(left - 1), span_ends.eq(left == 1)]
            m.d.sync += [address.eq(Mux(at_zero, words - 1, address - 1))]
            m.d.sync += at_zero.eq(Mux(at_zero, words == 1, address == 1))
        with m.Else():
            m.d.sync += [left.eq(Mux(too_many, words, wanted)), span_ends.eq(wanted == 0)]
            m.d.sync += [address.eq(self.cursor), at_zero.eq(self.cursor == 0)]
        recruiting = delay(m, self.recruit.valid)
        m.d.comb += [request.valid.eq(walking | recruiting), request.p.write.eq(recruiting)]
        return Pipeline(m, walking, walking & stops, delay(m, starts)), recruiting
