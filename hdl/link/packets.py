"""Packets to and from bytes: ends, escapes and CRCs, as the golden `wire` defines them."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.protocol.wire import (
    CRC_BYTES,
    CRC_POLYNOMIAL,
    CRC_RESIDUE,
    END,
    ESCAPE,
    ESCAPE_FLIP,
    LONGEST_REQUEST,
)
from bnnbot.hdl.logic.registers import one_hot_fsm, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.pipeline import Bits, Pipeline

BODY = stream.Signature(data.StructLayout({"byte": 8, "last": 1}))
"""The bodies of packets, a byte at a time."""


def running_crc(m: Module, byte: Bits, add: Bits, restart: Bits) -> Bits:
    """The CRC of the bytes added since the restart, a cycle after the last.

    It works on whole words, since Amaranth's own works bit by bit and slows simulation.
    """
    remainder = Signal(8 * CRC_BYTES, init=-1)
    following = remainder[8:]
    for place, bit in enumerate(remainder[:8] ^ byte):
        share = 1 << place
        for _ in range(8):
            share = share >> 1 ^ CRC_POLYNOMIAL * (share & 1)
        following ^= gated(share, bit)
    with m.If(restart):
        m.d.sync += remainder.eq(remainder.init)
    with m.Elif(add):
        m.d.sync += remainder.eq(following)
    return ~remainder


class PacketReader(wiring.Component):
    """Gives the bodies of the sound packets among the bytes `received`, and drops all else.

    Nothing leaves before its CRC is checked. One packet can wait while another is being read; a
    third is dropped, and its sender will retry. Bytes must come at least 4 cycles apart. A body
    starts 6 cycles after its `END`. `longest` is one less than a power of two.
    """

    received: In(stream.Signature(8, always_ready=True))
    body: Out(BODY)

    def __init__(self, longest: int = LONGEST_REQUEST) -> None:
        self._longest = longest
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        size = range(self._longest + 1)
        halves = Scratch(m, 8, 2 * len(size), ram_style="block")

        length, half = Signal(size), Signal()
        escaped, spoiled, waiting = Signal(), Signal(), Signal()
        byte = self.received.payload
        pipe = Pipeline(m, self.received.valid)
        is_end, is_escape, byte = pipe.stage(
            byte == END, byte == ESCAPE, byte ^ gated(ESCAPE_FLIP, escaped)
        )
        ends, stores = pipe.valid & is_end, pipe.valid & ~is_end & ~is_escape
        no_room = register(m, length == self._longest) | waiting
        crc = running_crc(m, byte, add=stores, restart=ends)
        sound = register(m, crc == CRC_RESIDUE) & register(m, length > CRC_BYTES)

        halves.write(Cat(length, half), byte, stores & ~waiting)
        with m.If(pipe.valid):
            m.d.sync += escaped.eq(is_escape)
        with m.If(stores):
            with m.If(no_room):
                m.d.sync += spoiled.eq(1)
            with m.Else():
                m.d.sync += length.eq(length + 1)
        with m.If(ends):
            m.d.sync += spoiled.eq(0)
            with m.If(sound & ~spoiled & ~waiting):
                m.d.sync += waiting.eq(1)
            with m.Elif(~waiting):
                m.d.sync += length.eq(0)

        index, final, reading = Signal(size), Signal(size), Signal()
        moves = ~self.body.valid | self.body.ready
        fetched, fetched_last = Signal(), register(m, index == final, moves)
        m.d.comb += self.body.p.byte.eq(register(m, halves.read(Cat(index, ~half), moves), moves))
        with m.If(moves):
            m.d.sync += [fetched.eq(reading), self.body.valid.eq(fetched)]
            m.d.sync += self.body.p.last.eq(fetched_last)
            m.d.sync += reading.eq(reading & (index != final))
        m.d.sync += index.eq(Mux(reading, index + moves, 0))
        with m.If(~reading):
            m.d.sync += final.eq(length - CRC_BYTES - 1)
            with m.If(waiting):
                m.d.sync += [reading.eq(1), half.eq(~half), waiting.eq(0), length.eq(0)]
        return m


class PacketWriter(wiring.Component):
    """Sends each `body` escaped, followed by its CRC and `END`. The latency is 3 cycles."""

    body: In(BODY)
    sent: Out(stream.Signature(8))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        byte, in_body, ending = Signal(8, reset_less=True), Signal(init=1), Signal()
        checks = Signal(range(CRC_BYTES + 1))
        special = register(m, (byte == END) | (byte == ESCAPE)) & ~ending
        add, restart = Signal(), Signal()
        crc = running_crc(m, byte, add, restart)

        with one_hot_fsm(m):
            with m.State("take"):
                m.d.comb += self.body.ready.eq(1)
                m.d.sync += [byte.eq(self.body.p.byte), in_body.eq(~self.body.p.last)]
                with m.If(self.body.valid):
                    m.next = "add"
            with m.State("add"):
                m.d.comb += add.eq(1)
                m.next = "send"
            with m.State("check"):
                m.d.sync += [ending.eq(checks == CRC_BYTES), checks.eq(checks + 1)]
                m.d.sync += byte.eq(Mux(checks == CRC_BYTES, END, crc.word_select(checks[:2], 8)))
                m.next = "look"
            with m.State("look"):
                m.next = "send"
            with m.State("send"):
                m.d.comb += [
                    self.sent.valid.eq(1),
                    self.sent.payload.eq(Mux(special, ESCAPE, byte)),
                ]
                with m.If(self.sent.ready & special):
                    m.d.sync += byte.eq(byte ^ ESCAPE_FLIP)
                    m.next = "look"
                with m.Elif(self.sent.ready):
                    m.next = "next"
            with m.State("next"):
                with m.If(in_body | ending):
                    m.d.comb += restart.eq(ending)
                    m.d.sync += [ending.eq(0), checks.eq(0)]
                    m.next = "take"
                with m.Else():
                    m.next = "check"
        return m
