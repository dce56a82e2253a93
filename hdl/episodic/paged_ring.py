"""The ring in pages, which are all searched at once."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.parts.episodic import FAST, VOTES
from bnnbot.golden.rules.recall_network import SPAN_STEP, RecallNetwork
from bnnbot.golden.state import State
from bnnbot.hdl.episodic.page import NIBBLE, Op
from bnnbot.hdl.episodic.pages import Pages
from bnnbot.hdl.episodic.ring import FETCH_LEAD, Ring
from bnnbot.hdl.episodic.tally import POLL_LATENCY, VOTE_CYCLES
from bnnbot.hdl.fabric import Paging
from bnnbot.hdl.logic.arithmetic import less
from bnnbot.hdl.logic.popcount import add_up
from bnnbot.hdl.logic.registers import between, delay, register
from bnnbot.hdl.logic.selection import any_of, gated
from bnnbot.hdl.memory.scan import overhear
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out
from bnnbot.hdl.streams import Job, Vector, job, vector


class PagedRing(Ring):
    """A `Ring` in `Pages`. A recruit is `done` on the next cycle.

    `recall` takes 16 cycles to fill the pages' tables, then reads a row of each a cycle, and is
    `recalling` until they can be counted. The pages vote for the slow expert, while the `fast_span`
    newest neurons pass on to a ballot for the fast one. `count` then sends each expert's `votes`, a
    bin a cycle, and clears them. After a reset they are `stale` until it has done that unasked.
    """

    recall: Job
    count: Job
    votes: list[Vector]
    stale: Bits

    def __init__(
        self, network: RecallNetwork, beat: int, paging: Paging, state: State | None = None
    ) -> None:
        self._paging, self._pages = paging, Pages(network, paging, state)
        self.fetch_latency = FETCH_LEAD + self._pages.latency
        super().__init__(
            network,
            beat,
            paging.chains,
            state,
            recall=In(job(fast_span=16)),
            count=In(job()),
            votes=Out(vector(VOTES.bits)).array(2),
            stale=Out(1, init=1),
        )

    def elaborate(self, platform: object) -> Module:
        m, ballot = self._module(), self._ballot
        m.submodules.pages = pages = self._pages
        wiring.connect(m, wiring.flipped(self.scan), pages.scan)
        overhear(m, self.kernel_scan, pages.kernel_scan)
        used = register(m, Mux(self.full, self._network.episodes, self.cursor))

        new_lesson = self.review.valid & ~self.review.p.again
        tabulating, entry, tables = self._tables(m, self.recall.valid | new_lesson)
        walk, slot, searches, passes = self._walk(m, tabulating.last & self.recalling, used)
        counting, counted = self._count(m)
        orders = [
            (Op.TABLES, tabulating.valid, entry),
            (Op.READ, walk.valid, slot),
            (Op.COUNT, counting, counted),
            (Op.WRITE, self.recruit.valid, self.cursor),
        ]
        if self._network.attention:
            begins = self.review.valid & self.review.p.again | tabulating.last & ~self.recalling
            orders.append((Op.READ, *self._lesson(m, begins, pages.voices, pages.voice_latency)))
            m.d.comb += self.fetched.eq(pages.neuron)
        m.d.comb += [
            pages.order.valid.eq(any_of(valid for _, valid, _ in orders)),
            pages.order.p.op.eq(any_of(gated(Value.cast(op), valid) for op, valid, _ in orders)),
            pages.order.p.slot.eq(any_of(gated(place, valid) for _, valid, place in orders)),
            pages.order.p.votes.eq(searches),
            pages.word.eq(Mux(tabulating.valid, tables, Cat(self.key, self.recruit.payload))),
            pages.used.eq(used),
            ballot.expert.eq(FAST),
            ballot.voice.valid.eq(delay(m, passes, pages.voice_latency)),
            ballot.voice.payload.eq(pages.voices),
            self.done.eq(delay(m, self.recruit.valid)),
        ]
        # A poll takes as long as a read to go along the chains, so only the difference counts.
        lag = pages.voice_latency - pages.count_latency + POLL_LATENCY
        ends = delay(m, walk.last, lag + VOTE_CYCLES)
        m.d.comb += self.recalling.eq(between(m, self.recall.valid, ends))
        return m

    def _tables(self, m: Module, begins: Bits) -> tuple[Pipeline, Bits, Bits]:
        """Each of the 16 nibbles in turn, and its distance from every nibble of the key."""
        bits = len(self.key)
        pipe, nibble = count_out(m, begins, 1 << NIBBLE)
        beside = Pipeline(m, pipe.valid)
        weights = self.weights if len(self.weights) else Const(-1, bits)
        terms = pipe.stage(
            *(gated(weights[n::bits], nibble[n % NIBBLE] ^ self.key[n]) for n in range(bits))
        )
        shares = []
        for low in range(0, bits, NIBBLE):
            share = add_up(adding := Pipeline(m, pipe.valid), terms[low : low + NIBBLE])
            shares.append(Cat(share, Const(0, NIBBLE))[:NIBBLE])
        pipe.wait(adding.stages)
        return pipe, beside.wait(pipe.stages, nibble)[0], Cat(shares)

    def _walk(self, m: Module, begins: Bits, used: Bits) -> tuple[Pipeline, Bits, Bits, Bits]:
        """Go back from the cursor, through every row and all of the fast expert's span.

        Return the reads, their slot, whether its row votes, and whether it is in that span.
        """
        paging, episodes = self._paging, self._network.episodes
        wanted = register(m, self.recall.p.fast_span & -SPAN_STEP, self.recall.valid)
        span = register(m, Mux(register(m, less(used, wanted)), used, wanted))
        search, _ = count_out(m, begins, paging.rows)

        slot, walking = Signal(range(paging.slots), reset_less=True), Signal()
        left, wants = Signal.like(used, reset_less=True), Signal()
        earlier = Mux(walking, slot, self.cursor)
        m.d.sync += slot.eq(Mux(earlier == 0, paging.slots - 1, earlier - 1))
        # The last pages may have slots to spare.
        passes = wants & (less(slot, episodes) if episodes < paging.slots else 1)
        with m.If(begins):
            m.d.sync += [left.eq(span), wants.eq(span != 0)]
        with m.Elif(passes):
            m.d.sync += [left.eq(left - 1), wants.eq(left != 1)]
        last = walking & ~wants & (search.last | ~search.valid)
        m.d.sync += walking.eq(begins | walking & ~last)
        return Pipeline(m, walking, last), slot, search.valid, passes

    def _count(self, m: Module) -> tuple[Bits, Bits]:
        """Send the votes. Return when to poll the pages, and for which bin."""
        pages, ballot = self._pages, self._ballot
        woken = Signal(init=1)
        m.d.sync += woken.eq(0)
        pipe, polled = count_out(m, self.count.valid | woken, self._network.aims)
        polling = pipe.valid
        pipe.wait(pages.count_latency - POLL_LATENCY)
        m.d.comb += [
            ballot.poll.valid.eq(pipe.valid),
            ballot.poll.p.bin.eq(pipe.position(self._network.aims)),
            ballot.poll.p.clear.eq(1),
        ]
        pipe.wait(POLL_LATENCY)
        totals = pipe.stage(pages.total, pages.total + ballot.votes)
        held = pipe.stage(
            *(Mux(t[VOTES.bits :].any(), VOTES.most, t[: VOTES.bits]) for t in totals)
        )
        for port, votes in zip(self.votes, held, strict=True):
            pipe.emit(port, votes)
        with m.If(pipe.last):
            m.d.sync += self.stale.eq(0)
        return polling, polled
