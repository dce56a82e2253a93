"""SymbiYosys proofs. Each harness asserts a property of a real block under any inputs at all."""

import pytest
from amaranth import Cat, Fragment, Mux, Signal, signed
from amaranth.hdl import Assert, Assume, Cover
from amaranth.lib import data
from proofs import Harness, prove

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.protocol.wire import (
    CRC_BYTES,
    CRC_POLYNOMIAL,
    CRC_RESIDUE,
    END,
    ESCAPE,
    ESCAPE_FLIP,
    seal,
)
from bnnbot.golden.state import Field
from bnnbot.golden.synapses import Layer
from bnnbot.hdl import lanes
from bnnbot.hdl.link import packets
from bnnbot.hdl.link.packets import PacketReader
from bnnbot.hdl.link.uart import UartReceiver, UartTransmitter
from bnnbot.hdl.logic.arithmetic import saturate
from bnnbot.hdl.logic.popcount import popcount
from bnnbot.hdl.logic.registers import delay, named
from bnnbot.hdl.pipeline import Pipeline
from bnnbot.hdl.synapses.spike_walker import SpikeWalker
from bnnbot.hdl.synapses.walker import Walker


def clamp(value, field):
    return Mux(value < field.least, field.least, Mux(value > field.most, field.most, value))


@pytest.mark.parametrize(
    "layer",
    [
        Layer("w", 1, 1, 1, bipolar=True, masked=True),
        Layer("w", 1, 1, 4, bipolar=True, masked=True, factor_bits=6),
        Layer("w", 1, 1, 12, graded=True, factor_bits=9),
        Layer("w", 1, 1, 6, bipolar=True, masked=True),
        Layer("w", 1, 1, 8, bipolar=True, masked=True, trace_bits=7, factor_bits=5),
    ],
    ids=lambda layer: f"{layer.counter_bits}-bit",
)
def test_counters_never_wrap(layer, tmp_path):
    """A lane's new counter is its old one plus the step, held at the limits."""

    def describe(m, free):
        sweep = Signal(data.StructLayout({"op": lanes.Sweep, "gain": signed(6)}))
        m.d.comb += sweep.op.eq(lanes.Sweep.LEARN)
        m.d.comb += Assume(free.factor != 0)  # The walker passes over such rows.
        m.d.comb += Assume((free.factor != -2) | (layer.factor_bits > 2))
        pipe, word = Pipeline(m, 1), lanes.split(layer, free.word, free.pre, Signal(init=1))
        new = lanes.updated(layer, pipe, word, sweep, free.factor)[: layer.counter_bits].as_signed()
        step = Mux(word.mask, Mux(free.pre, free.factor, -free.factor if layer.bipolar else 0), 0)
        exact = clamp(word.counters.as_signed() + step, Field(layer.counter_bits, signed=True))
        m.d.comb += Assert(~pipe.valid | (new == delay(m, exact, pipe.stages)))
        limit = Field(layer.counter_bits, signed=True).most
        m.d.comb += Cover(
            pipe.valid & delay(m, word.counters.as_signed() + step > limit, pipe.stages)
        )

    inputs = {"word": layer.region.bits, "pre": 1, "factor": signed(layer.factor_bits)}
    prove(tmp_path, Harness(describe, **inputs))


def test_saturation_is_a_clamp_for_thresholds_and_traces(tmp_path):
    def describe(m, free):
        for field in (Field(16), Field(7, signed=True), Field(19), Field(20, signed=True)):
            m.d.comb += Assert(saturate(free.value, field) == clamp(free.value, field))

    prove(tmp_path, Harness(describe, value=signed(20)))


@pytest.mark.parametrize("width", [5, 12])
def test_popcount(width, tmp_path):
    def describe(m, free):
        pipe = Pipeline(m, 1)
        count = popcount(pipe, free.bits)
        m.d.comb += Assert(~pipe.valid | (count == delay(m, sum(free.bits), pipe.stages)))

    prove(tmp_path, Harness(describe, bits=width), depth=5)


@pytest.mark.parametrize("mode", ["prove", "bmc"])
def test_a_false_claim_is_caught(mode, tmp_path):
    def describe(m, free):
        m.d.comb += Assert(popcount(Pipeline(m, 1), free.bits) != 5)

    with pytest.raises(BnnbotError, match=r"FAIL|proof did fail"):
        prove(tmp_path, Harness(describe, bits=5), mode)


@pytest.mark.parametrize("covered", [False, True])
def test_a_vacuous_proof_is_caught(covered, tmp_path):
    def describe(m, free):
        m.d.comb += [Assume(free.bits < 4), Assert(free.bits != 5)]
        if covered:
            m.d.comb += Cover(free.bits > 4)

    with pytest.raises((AssertionError, BnnbotError), match="FAIL" if covered else "needs a Cover"):
        prove(tmp_path, Harness(describe, bits=3), depth=2)


def follows(m, choose, put, put_word, got, got_word):
    """Assert that any one word that goes in comes out in its turn, and that no extra word does.

    Return how many words are inside, which a caller bounds to show that none is lost.
    """
    inside, ahead = Signal(4), Signal(4)
    chosen, tracking = Signal.like(put_word), Signal()
    m.d.sync += inside.eq(inside + put - got)
    with m.If(put & choose & ~tracking):
        m.d.sync += [tracking.eq(1), chosen.eq(put_word), ahead.eq(inside - got)]
    with m.If(got):
        m.d.comb += Assert(inside != 0)
        with m.If(tracking & (ahead == 0)):
            m.d.comb += Assert(got_word == chosen)
            m.d.sync += tracking.eq(0)
        with m.Elif(tracking):
            m.d.sync += ahead.eq(ahead - 1)
    return inside


def cycle(m):
    now = Signal(8)
    m.d.sync += now.eq(now + 1)
    return now


def test_uart_neither_loses_nor_repeats_a_byte(tmp_path):
    def describe(m, free):
        m.submodules.tx = tx = UartTransmitter()
        m.submodules.rx = rx = UartReceiver()
        now = cycle(m)
        m.d.comb += [tx.bit_cycles.eq(4), rx.bit_cycles.eq(4), rx.pin.eq(tx.pin)]
        m.d.comb += [tx.sent.valid.eq((now >= 1) & (now < 44)), tx.sent.payload.eq(free.byte)]
        put = tx.sent.valid & tx.sent.ready
        inside = follows(m, free.choose, put, free.byte, rx.received.valid, rx.received.payload)
        m.d.comb += Assert((now < 88) | (inside == 0))

    prove(tmp_path, Harness(describe, byte=8, choose=1), "bmc", 90)


def test_walker_neither_loses_nor_repeats_a_word_under_back_pressure(tmp_path):
    def describe(m, free):
        m.submodules.walker = walker = Walker(Layer("w", 2, 3, 1), words=2)
        step, taken, busy = walker.step, Signal(3), Signal()
        m.d.comb += [walker.walk.valid.eq(free.start & ~busy), step.ready.eq(free.ready)]
        m.d.sync += busy.eq(walker.walk.valid | busy & ~walker.finished)
        with m.If(step.valid & step.ready):
            m.d.comb += [Assert(busy), Assert(step.p.address == taken)]
            m.d.sync += taken.eq(Mux(walker.finished, 0, taken + 1))
        m.d.comb += Assert(walker.finished == (step.valid & step.ready & (taken == 5)))

    prove(tmp_path, Harness(describe, start=1, ready=1), "bmc", 16)


@pytest.mark.parametrize("eager", [False, True])
def test_spike_walker_fetches_each_spikes_words_once_under_back_pressure(eager, tmp_path):
    def describe(m, free):
        m.submodules.walker = walker = SpikeWalker(inputs=2, groups=2, lanes=1, eager=eager)
        pre, walk, step, now = walker.pre, walker.walk, walker.step, cycle(m)
        m.d.comb += [pre.valid.eq(now < 2), pre.p.last.eq(now == 1), pre.p.value.eq(free.spike)]
        m.d.comb += walker.row.eq(2 * now)
        m.d.comb += [walk.valid.eq(now == 3), walk.p.learn.eq(free.learn)]
        m.d.comb += step.ready.eq(free.ready | (now < 3))  # A memory of its own is always ready.

        wanted, fetched, shifts, stalls = Signal(4), Signal(4), Signal(2), Signal(5)
        finished, taken = Signal(), step.valid & step.ready
        with m.If(pre.valid & free.spike):
            m.d.sync += wanted.word_select(now, 2).eq(0b11)
        with m.If(taken & step.p.shift):
            m.d.sync += shifts.eq(shifts + 1)
        with m.Elif(taken):
            m.d.comb += Assert((wanted & ~fetched).bit_select(step.p.address, 1))
            m.d.sync += fetched.bit_select(step.p.address, 1).eq(1)
        with m.If(walk.valid & free.learn):  # What was fetched to be summed is fetched again.
            m.d.sync += fetched.eq(0)
        m.d.sync += finished.eq(finished | walker.finished)
        m.d.comb += Assert(~finished | (fetched == wanted) & (shifts == 2) & ~step.valid)
        m.d.sync += stalls.eq(stalls + ~step.ready)
        m.d.comb += Assert(finished | (now < 14 + stalls))

    prove(tmp_path, Harness(describe, spike=1, learn=1, ready=1), "bmc", 17)


def test_crc_is_the_bit_serial_one(tmp_path):
    def describe(m, free):
        crc = packets.running_crc(m, free.byte, free.add, free.restart)
        serial = ~crc ^ free.byte
        for _ in range(8):
            serial = named(m, serial >> 1 ^ Mux(serial[0], CRC_POLYNOMIAL, 0))
        expected = Mux(free.restart, 0, Mux(free.add, ~serial, crc))
        m.d.comb += Assert(crc == delay(m, expected))

    prove(tmp_path, Harness(describe, byte=8, add=1, restart=1), depth=2)


def test_receiver_passes_on_sound_packets_only_and_each_byte_once(tmp_path, monkeypatch):
    """With the CRC proved above, the solver says here whether each packet's check passes."""
    fed = {}

    def any_crc(m, byte, add, restart):
        fed.update(byte=byte, add=add, restart=restart)
        return Mux(fed["sound"], CRC_RESIDUE, fed["other"])

    def describe(m, free):
        now, sound = cycle(m), Signal()
        fed.update(sound=sound, other=free.other)
        m.submodules.reader = Fragment.get(reader := PacketReader(longest=7), None)
        received, body = reader.received, reader.body
        m.d.comb += [received.valid.eq(now[:2] == 1), received.payload.eq(free.byte)]
        m.d.comb += [body.ready.eq(free.ready), Assume(free.other != CRC_RESIDUE)]

        # The CRC sees exactly the bytes between ENDs, unescaped.
        escaped, ends = Signal(), received.valid & (free.byte == END)
        stores = received.valid & (free.byte != END) & (free.byte != ESCAPE)
        plain = free.byte ^ Mux(escaped, ESCAPE_FLIP, 0)
        with m.If(received.valid):
            m.d.sync += escaped.eq(free.byte == ESCAPE)
        m.d.comb += [
            Assert(fed["add"] == delay(m, stores)),
            Assert(fed["restart"] == delay(m, ends)),
        ]
        m.d.comb += Assert(~fed["add"] | (fed["byte"] == delay(m, plain)))

        # Each byte carries its packet's verdict and its own place, so a stray one shows.
        place, expected = Signal(3), Signal(3)
        with m.If(ends | (now == 0)):
            m.d.sync += [sound.eq(free.sound), place.eq(0)]
        with m.If(stores):
            m.d.comb += Assume(plain[:4] == Cat(place, sound))
            m.d.sync += place.eq(place + 1)
        with m.If(body.valid & body.ready):
            m.d.comb += Assert(body.p.byte[:4] == Cat(expected, 1))
            m.d.sync += expected.eq(Mux(body.p.last, 0, expected + 1))
            m.d.comb += Cover(body.p.last & (expected == 1))
        m.d.comb += Cover(ends & ~sound & (place > CRC_BYTES))

    monkeypatch.setattr(packets, "running_crc", any_crc)
    prove(tmp_path, Harness(describe, byte=8, ready=1, sound=1, other=32), "bmc", 40)


def test_receiver_recovers_from_any_state(tmp_path):
    """Whatever came before, an END and a pause make it take the next packet, and only that."""
    script = [END, None, None, None, None, None, *seal(b"\x42")]

    def describe(m, free):
        m.submodules.reader = reader = PacketReader(longest=7)
        received, body = reader.received, reader.body
        now, seen = Signal(8, attrs={"known": 1}), Signal(2, attrs={"known": 1})
        m.d.sync += now.eq(now + 1)
        for slot, byte in enumerate(script, start=1):
            with m.If((now == 4 * slot) & (byte is not None)):
                m.d.comb += [received.valid.eq(1), received.payload.eq(byte or 0)]
        m.d.comb += body.ready.eq(1)
        with m.If(body.valid & (now > 29)):
            m.d.comb += Assert(body.p.last & (body.p.byte == 0x42))
            m.d.sync += seen.eq(seen + 1)
        m.d.comb += Assert((now < 4 * len(script) + 9) | (seen == 1))

    forget = "setattr -unset init w:* a:known %d"
    prove(tmp_path, Harness(describe), "bmc", 4 * len(script) + 12, forget)
