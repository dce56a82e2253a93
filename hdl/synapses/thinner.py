"""From spikes that come several abreast to a list of those that fired."""

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bnnbot.hdl.logic.registers import position, register
from bnnbot.hdl.logic.selection import at_most_one, gated, lowest_bit, lowest_place
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline
from bnnbot.hdl.streams import Vector, vector


class Thinner(wiring.Component):
    """Sends each spike on `pre` as a 1 on `spikes`, beside its `index`, 4 or more cycles later.

    If the last beat has none, a 0 ends the vector. `beat` is a power of two. Nothing leaves while
    it is `held`. If no vector has as many as `most` spikes, that is all the room it takes.
    """

    pre: Vector
    spikes: Vector
    index: Bits
    held: Bits

    def __init__(self, inputs: int, beat: int, most: int | None = None) -> None:
        self._beats = inputs // beat
        self._room = min(self._beats, most or self._beats)
        super().__init__(
            {
                "pre": In(vector(beat)),
                "held": In(1),
                "spikes": Out(vector(1)),
                "index": Out(range(inputs)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pre, beat = self.pre, len(self.pre.p.value)
        entry = Cat(pre.p.value, pre.p.last, position(m, pre.valid, pre.p.last, self._beats))
        head, tail = (Signal(self._room.bit_length()) for _ in range(2))
        places = (self._room - 1).bit_length()
        queue, joins = Scratch(m, len(entry), 1 << places), pre.valid & entry[: beat + 1].any()
        queue.write(tail[:places], entry, joins)
        offers = (head != tail) & ~self.held
        m.d.sync += tail.eq(tail + joins)

        fetched, found, sent, moves = Signal(), Signal(), Signal(beat), Signal()
        first = register(m, queue.read(head[:places], moves & offers), moves)
        left = first[:beat] & ~sent
        m.d.comb += moves.eq(~found | at_most_one(left))
        m.d.sync += sent.eq(gated(sent | lowest_bit(left), ~moves))
        with m.If(moves):
            m.d.sync += [fetched.eq(offers), found.eq(fetched), head.eq(head + offers)]

        pipe = Pipeline(m, found, moves & first[beat])
        m.d.comb += self.index.eq(register(m, Cat(lowest_place(left), first[beat + 1 :]), found))
        pipe.emit(self.spikes, pipe.stage(left.any())[0])
        return m
