"""A memory for synapses that is too deep for one row of block RAMs."""

from amaranth import Module, Mux

from bnnbot.golden.state import Region, State
from bnnbot.hdl.pipeline import any_of, delay, gated, register
from bnnbot.hdl.ram import Ram
from bnnbot.hdl.scan import rotated
from bnnbot.hdl.table import READ_LATENCY, Scratch, initial_words

BANK_BITS = 11
BANK_WORDS = 1 << BANK_BITS
"""The depth of an ECP5's block RAM at nine bits wide."""

BANKED_LATENCY = READ_LATENCY + 1


class BankedRam(Ram):
    """A `Ram` whose banks may lie far apart, so that `data` takes `BANKED_LATENCY` cycles.

    Each bank has an output register, which holds 0 unless the bank was read.
    """

    def __init__(
        self, region: Region, lanes: int, turnaround: int = 1, state: State | None = None
    ) -> None:
        super().__init__(region, lanes, turnaround)
        self._init = initial_words(region, lanes, state)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, scan, wait = self.request, self.scan, BANKED_LATENCY + self.turnaround
        wanted, scanned = request.p.address, scan.address[: len(request.p.address)]
        reading = delay(m, request.valid | scan.selected)
        source = register(m, Mux(scan.selected, scanned, wanted))

        updating = delay(m, request.valid & request.p.write, wait)
        writing = Mux(scan.selected, scan.shift | scan.clear, updating)
        target = Mux(scan.selected, scanned, delay(m, wanted, wait, reset_less=True))
        word = Mux(scan.selected, gated(rotated(scan, self.data), scan.shift), self.update)
        place, word = register(m, target[:BANK_BITS]), register(m, word)

        outputs = []
        for number, first in enumerate(range(0, self.depth, BANK_WORDS)):
            depth = min(BANK_WORDS, self.depth - first)
            bank = Scratch(m, self.width, depth, self._init[first : first + depth])
            bank.write(place, word, delay(m, writing & (target[BANK_BITS:] == number)))
            chosen = delay(m, reading & (source[BANK_BITS:] == number))
            outputs.append(register(m, gated(bank.read(source[:BANK_BITS]), chosen)))
        m.d.comb += [
            request.ready.eq(1),
            self.data.eq(register(m, any_of(outputs))),
            scan.outgoing.eq(self.data[:8]),
        ]
        return m
