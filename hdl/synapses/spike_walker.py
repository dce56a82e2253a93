"""The sequencer for a layer that is stored by input: which spike's word to fetch on each cycle."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Job, Stream, Vector, ended, job, vector


class SpikeWalker(wiring.Component):
    """Lists the spikes on `pre`, and walks that list once for each of `groups` words in a row.

    `row` is the first word of the input on `pre`.

    A group takes two runs of steps: a fetch for each spike and an idle cycle, then `lanes` shifts.
    To `learn`, the shifts go first. `restart` comes before the first step, and `finished` with the
    last. If `eager`, the first run is fetched as the spikes arrive. Unless it is told to `forget`
    that, a walk that does not learn then goes on from there.
    """

    pre: Vector
    row: Bits
    forget: Bits
    walk: Job
    restart: Bits
    step: Stream[data.View]
    finished: Bits

    def __init__(self, inputs: int, groups: int, lanes: int, eager: bool) -> None:
        self._inputs, self._groups, self._lanes, self._eager = inputs, groups, lanes, eager
        step = data.StructLayout({"address": range(inputs * groups), "shift": 1})
        super().__init__(
            {
                "pre": In(vector(1)),
                "row": In(range(inputs * groups)),
                "forget": In(1),
                "walk": In(job(learn=1)),
                "restart": Out(1),
                "step": Out(stream.Signature(step)),
                "finished": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pre, walk, step = self.pre, self.walk, self.step
        rows = Scratch(m, step.p.address.shape(), 1 << ceil_log2(self._inputs))
        spikes, loading = self._list(m, rows)
        primed = Signal()
        if self._eager:
            m.d.sync += primed.eq(ended(pre) | primed & ~walk.valid & ~self.forget)
        m.d.comb += self.restart.eq(walk.valid & ~primed | pre.valid & ~loading)

        walking, shifting, run_ends = Signal(), Signal(), Signal()
        run = Signal(range(2 * self._groups))
        left = Signal(range(max(self._inputs + 1, self._lanes)))
        last = walking & run_ends & (run == 2 * self._groups - 1)
        moves = ~step.valid | step.ready

        def begin_run(shifts: Bits) -> None:
            m.d.sync += [shifting.eq(shifts), left.eq(Mux(shifts, self._lanes - 1, spikes))]
            m.d.sync += run_ends.eq(Mux(shifts, self._lanes == 1, spikes == 0))

        with m.If(walk.valid):
            m.d.sync += [walking.eq(1), run.eq(primed & ~walk.p.learn)]
            begin_run(walk.p.learn | primed)
        with m.Elif(walking & moves):
            m.d.sync += [left.eq(left - 1), run_ends.eq(left == 1), walking.eq(~last)]
            with m.If(run_ends):
                m.d.sync += run.eq(run + 1)
                begin_run(~shifting)

        # One stage looks the spike up, and the next adds the group to its row.
        found, found_last, ending = Signal(), Signal(), Signal()
        first_word = rows.read(left, moves)
        group, shifts = register(m, run[1:], moves), register(m, shifting, moves)
        with m.If(moves):
            m.d.sync += [found.eq(walking & (shifting | ~run_ends)), found_last.eq(last)]
            m.d.sync += [step.valid.eq(found), ending.eq(found_last)]
            m.d.sync += [step.p.address.eq(first_word + group), step.p.shift.eq(shifts)]
        if self._eager:
            with m.If(pre.valid):
                m.d.sync += [step.valid.eq(pre.p.value), step.p.address.eq(self.row)]
                m.d.sync += step.p.shift.eq(0)
        m.d.comb += self.finished.eq(ending & moves)
        return m

    def _list(self, m: Module, rows: Scratch) -> tuple[Bits, Bits]:
        """Keep each spike's first word in `rows`, from place 1, wrapping if every input spikes.

        Return the count of spikes, and whether more inputs follow.
        """
        pre, loading = self.pre, Signal()
        spikes = Signal(range(self._inputs + 1))
        with m.If(pre.valid):
            m.d.sync += loading.eq(~pre.p.last)
            m.d.sync += spikes.eq(Mux(loading, spikes + pre.p.value, pre.p.value))
        rows.write(spikes, register(m, self.row), register(m, pre.valid & pre.p.value))
        return spikes, loading
