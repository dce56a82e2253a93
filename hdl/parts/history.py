"""The ring of recent spikes that is at once the window, the STDP traces and the latch for waves."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.network import LONGEST_STDP_WINDOW
from bnnbot.golden.state import Region, State
from bnnbot.hdl.logic.arithmetic import times
from bnnbot.hdl.logic.latency import follows
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.scan import SCAN, Scan
from bnnbot.hdl.memory.table import Table
from bnnbot.hdl.pipeline import Pipeline
from bnnbot.hdl.streams import Job, Vector, job, vector


class History(wiring.Component):
    """A vector of spikes for each tag, moved `lanes` bits at a time. `lanes` divides the width.

    `record` files the next vector on `spikes` under a tag, and any that follow under older tags.
    `replay` sends on `traces` the vectors of `ticks` ticks, from a tag backwards, each ORed with
    the `lag` before it. That takes `lag + 1` cycles a beat, and the first comes 6 + `lag` after.
    """

    record: Job
    spikes: Vector
    replay: Job
    traces: Vector
    scan: Scan

    def __init__(
        self, region: Region, lanes: int, ticks: int = 1, state: State | None = None
    ) -> None:
        self.lanes = lanes
        self._ticks = ticks
        self._tags, self._beats = region.rows, region.row_words(lanes)
        self._table = Table(region, lanes, state)
        super().__init__(
            {
                "record": In(job(tag=range(self._tags))),
                "spikes": In(vector(lanes)),
                "replay": In(job(tag=range(self._tags), lag=range(LONGEST_STDP_WINDOW))),
                "traces": Out(vector(lanes)),
                "scan": In(SCAN),
            }
        )
        follows(self.traces.valid, self.replay.valid, self._table.latency + 3)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.table = table = self._table
        wiring.connect(m, wiring.flipped(self.scan), table.scan)

        tag, beat = Signal(range(self._tags)), Signal(range(self._beats))
        tick = Signal(range(self._ticks))
        lag, back = Signal.like(self.replay.p.lag), Signal.like(self.replay.p.lag)
        replaying, beat_ends = Signal(), Signal()
        row_ends = beat == self._beats - 1
        last = beat_ends & row_ends & (tick == self._ticks - 1)

        with m.If(replaying):
            m.d.sync += back.eq(Mux(beat_ends, 0, back + 1))
            m.d.sync += beat_ends.eq(Mux(beat_ends, 0, back + 1) == lag)
            m.d.sync += replaying.eq(~last)
        with m.If(replaying & beat_ends | self.spikes.valid):
            m.d.sync += beat.eq(Mux(row_ends, 0, beat + 1))
            with m.If(row_ends):
                m.d.sync += [tag.eq(tag + 1), tick.eq(tick + 1)]
        with m.If(self.record.valid):
            m.d.sync += tag.eq(self.record.p.tag)
        with m.If(self.replay.valid):
            m.d.sync += [tag.eq(self.replay.p.tag), lag.eq(self.replay.p.lag), tick.eq(0)]
            m.d.sync += [replaying.eq(1), beat_ends.eq(self.replay.p.lag == 0)]

        reads, writes = Pipeline(m, replaying, last, back == 0), Pipeline(m, self.spikes.valid)
        row, column = Signal.like(tag), Signal.like(beat)
        m.d.sync += [row.eq(tag + back), column.eq(beat)]
        (whole,), (word,) = reads.stage(beat_ends), writes.stage(self.spikes.p.value)
        address = times(row, self._beats) + column
        m.d.comb += [
            table.read.valid.eq(reads.valid),
            table.read.p.address.eq(address),
            table.write.valid.eq(writes.valid),
            table.write.p.address.eq(address),
            table.write.p.word.eq(word),
        ]

        (whole,) = reads.wait(table.latency, whole)
        earlier = gated(self.traces.p.value, ~reads.first)
        whole, trace = reads.stage(whole, table.data[: self.lanes] | earlier)
        reads.valid &= whole
        reads.emit(self.traces, trace)
        return m
