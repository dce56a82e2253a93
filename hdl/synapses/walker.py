"""The synapse engine's sequencer: which word of which neuron to fetch on each cycle."""

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.synapses import Layer
from bnnbot.hdl.logic.registers import position, register
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Job, Stream, Vector, job, vector
from bnnbot.hdl.synapses.ports import Part


class Walker(wiring.Component):
    """Walks a layer's memory, a row of `words` words for each neuron, at a word a cycle.

    It passes over what cannot matter. Unless the walk is `whole`, a row of a masked layer ends at
    its `reach`, the last word with a wired synapse. If the walk is `factored`, a row whose factor
    from `post` is 0 takes one cycle and fetches nothing. `finished` marks the walk's last cycle.
    Neurons that are `abreast` share a row's steps, and a walk may take only a `part` of each row.
    """

    post: Vector
    reach: Job
    walk: Job
    step: Stream[data.View]
    finished: Bits

    def __init__(self, layer: Layer, words: int, abreast: int = 1) -> None:
        self._layer, self._words, self._abreast = layer, words, abreast
        rows, factor = layer.neurons // abreast, signed(layer.factor_bits)
        step = data.StructLayout(
            {
                "address": range(rows * words),
                "first": 1,
                "last": 1,
                "factors": abreast * factor.width,
            }
        )
        super().__init__(
            {
                "post": In(vector(factor)),
                "reach": In(job(row=range(rows), word=range(words))),
                "walk": In(job(whole=1, factored=1, part=Part)),
                "step": Out(stream.Signature(step)),
                "finished": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        rows, words, step = self._layer.neurons // self._abreast, self._words, self.step
        orders = self.walk.payload.shape()
        order = orders(Signal(orders.size))
        # One row is being walked, while the next one's factor and reach are looked up.
        row, looking, found, found_last = Signal(range(rows)), Signal(), Signal(), Signal()
        base, left, last_row = Signal.like(step.p.address), Signal(range(words)), Signal()
        row_ends = ~step.valid | step.ready & step.p.last
        look = ~found | row_ends

        factor, reach = self._factors(m, rows).read(row, look), Value.cast(words - 1)
        if self._layer.masked and words > 1:
            reaches = Scratch(m, range(words), rows)
            reaches.write(self.reach.p.row, self.reach.p.word, self.reach.valid)
            reach = Mux(order.whole, words - 1, reaches.read(row, look))
        only_first, skips = order.part == Part.FIRST, order.part == Part.REST
        ends_at_once = only_first | (reach == 0) | skips & (reach == 1)

        with m.If(look):
            m.d.sync += [found.eq(looking), found_last.eq(looking & (row == rows - 1))]
            m.d.sync += [looking.eq(looking & (row != rows - 1)), row.eq(Mux(looking, row + 1, 0))]
        with m.If(self.walk.valid):
            m.d.sync += [order.eq(self.walk.payload), looking.eq(1)]

        with m.If(row_ends):
            m.d.sync += [
                step.valid.eq(found & (~order.factored | factor.any())),
                step.p.address.eq(base + skips),
                step.p.first.eq(1),
                step.p.last.eq(ends_at_once),
                step.p.factors.eq(factor),
                left.eq(reach - skips),
                last_row.eq(found_last),
                base.eq(Mux(found, base + words, 0)),
            ]
        with m.Elif(step.ready):
            m.d.sync += [
                step.p.address.eq(step.p.address + 1),
                step.p.first.eq(0),
                step.p.last.eq(left == 1),
                left.eq(left - 1),
            ]
        m.d.comb += self.finished.eq(row_ends & last_row)
        return m

    def _factors(self, m: Module, rows: int) -> Scratch:
        """Keep the factors from `post`, with those of a row side by side."""
        post, factors = self.post, [self.post.p.value]
        for _ in range(self._abreast - 1):
            factors.insert(0, register(m, factors[0], post.valid))
        neuron = position(m, post.valid, post.p.last, self._layer.neurons)
        kept = Scratch(m, len(self.step.p.factors), rows)
        kept.write(neuron[self._abreast.bit_length() - 1 :], Cat(factors), post.valid)
        return kept
