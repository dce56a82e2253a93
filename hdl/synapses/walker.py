"""The synapse engine's sequencer: which word of which neuron to fetch on each cycle."""

from typing import NamedTuple

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.synapses import Layer
from bnnbot.hdl.logic.registers import delay, position, register
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.streams import Job, Stream, Vector, job, vector
from bnnbot.hdl.synapses.ports import Part, side_by_side


class _Row(NamedTuple):
    valid: Bits
    number: Bits
    last: Bits


class Walker(wiring.Component):
    """Walks a layer's memory, a row of `words` words for each neuron, at a word a cycle.

    It passes over what cannot matter. Unless the walk is `whole`, a row of a masked layer ends at
    its `reach`, the last word with a wired synapse. If the walk is `factored`, a row whose factor
    from `post` is 0 takes one cycle and fetches nothing. `finished` marks the walk's last cycle.
    A walk may take only a `part` of each row.

    Neurons that are `abreast` share a row's steps. A factored walk then spends nothing on a row of
    zeros. It uses up the factors, and may be ordered before they come.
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
                "post": In(vector(side_by_side(factor, abreast))),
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

        coming, first_word = _Row(looking, row, row == rows - 1), Value.cast(base)
        if self._abreast > 1:
            listed, factor, address = self._list(m, looking & order.factored, look)
            coming = _Row(
                *(Mux(order.factored, *pair) for pair in zip(listed, coming, strict=True))
            )
            first_word = Mux(order.factored, address, base)
        else:
            post, factors = self.post, Scratch(m, len(step.p.factors), rows)
            factors.write(position(m, post.valid, post.p.last, rows), post.p.value, post.valid)
            factor = factors.read(row, look)

        reach = Value.cast(words - 1)
        if self._layer.masked and words > 1:
            reaches = Scratch(m, range(words), rows)
            reaches.write(self.reach.p.row, self.reach.p.word, self.reach.valid)
            reach = Mux(order.whole, words - 1, reaches.read(coming.number, look))
        only_first, skips = order.part == Part.FIRST, order.part == Part.REST
        ends_at_once = only_first | (reach == 0) | skips & (reach == 1)

        with m.If(look):
            ends = coming.valid & coming.last
            m.d.sync += [found.eq(coming.valid), found_last.eq(ends)]
            m.d.sync += [looking.eq(looking & ~ends), row.eq(Mux(looking, row + 1, 0))]
        with m.If(self.walk.valid):
            m.d.sync += [order.eq(self.walk.payload), looking.eq(1)]

        with m.If(row_ends):
            m.d.sync += [
                step.valid.eq(found & (~order.factored | factor.any())),
                step.p.address.eq(first_word + skips),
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

    def _list(self, m: Module, wanted: Bits, look: Bits) -> tuple[_Row, Bits, Bits]:
        """Queue the rows with a factor. Return the next, and the last one's factors and word."""
        post, rows = self.post, self._layer.neurons // self._abreast
        address = Signal.like(self.step.p.address)
        with m.If(post.valid):
            m.d.sync += address.eq(Mux(post.p.last, 0, address + self._words))
        row = position(m, post.valid, post.p.last, rows)
        fields = {"factors": post.p.value, "address": address, "row": row, "last": post.p.last}
        entry = data.StructLayout({name: len(value) for name, value in fields.items()})
        # Amaranth's FIFO keeps a level, which is too slow behind `look`.
        places = (rows - 1).bit_length()
        queue, head, tail = (
            Scratch(m, entry.size, 1 << places),
            Signal(places + 1),
            Signal(places + 1),
        )
        joins = delay(m, post.valid & (post.p.value.any() | post.p.last))
        queue.write(tail[:places], register(m, Cat(fields.values()), post.valid), joins)
        m.d.sync += tail.eq(tail + joins)

        fetched, offers = Signal(), head != tail
        moves = ~fetched | wanted & look
        with m.If(moves):
            m.d.sync += [fetched.eq(offers), head.eq(Mux(offers, head + 1, head))]
        first = entry(queue.read(head[:places], moves))
        factors, word = (register(m, field, look) for field in (first.factors, first.address))
        return _Row(wanted & fetched, first.row, first.last), factors, word
