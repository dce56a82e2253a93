"""The arithmetic of attention's lesson: from its neurons' votes and rewards to their steps."""

from typing import NamedTuple

from amaranth import Const, Mux, Signal, signed

from bnnbot.golden.parts.attention import (
    MOST_BOOST,
    REVIEWED,
    SHARE_BITS,
    STEP_FRACTION,
    VOTE_BITS,
)
from bnnbot.hdl.logic.latency import latency
from bnnbot.hdl.logic.popcount import add_up, running_sums
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.logic.selection import gated, lookup
from bnnbot.hdl.pipeline import Bits, Pipeline, count_out

STEP = signed(2 * SHARE_BITS - MOST_BOOST - STEP_FRACTION + 3)
"""The steps of all the neurons that hit, or of all that miss, add up to no more than this holds."""

_TOTAL_BITS = VOTE_BITS + REVIEWED.bit_length()


class Voter(NamedTuple):
    """A neuron in a lesson: how often its vote is halved, whether it has one, and if it hits."""

    halvings: Bits
    votes: Bits
    reward: Bits


class Share(NamedTuple):
    """The surprise of a hit and of a miss, and the right shift that makes either a whole step."""

    hit: Bits
    miss: Bits
    shift: Bits


def count_votes(
    pipe: Pipeline, voters: list[Voter], begins: Bits, slowness: Bits
) -> tuple[Bits, Share]:
    """Add up the votes, and shift the sums to the top of their registers. Say when that is done."""
    m = pipe.m
    votes, rewards = pipe.stage_lists(
        [gated((1 << VOTE_BITS) >> voter.halvings, voter.votes) for voter in voters],
        [voter.reward for voter in voters],
    )
    hitting = add_up(Pipeline(m, pipe.valid), list(map(gated, votes, rewards)))
    voting = add_up(pipe, votes)
    total, hits, zeros = Signal(_TOTAL_BITS), Signal(_TOTAL_BITS), Signal(5)
    shifting, _ = count_out(m, pipe.last, _TOTAL_BITS)
    with m.If(begins):
        m.d.sync += [total.eq(0), hits.eq(0), zeros.eq(0)]
    with m.Elif(pipe.valid):
        m.d.sync += [total.eq(total + voting), hits.eq(hits + hitting)]
    with m.Elif(shifting.valid & ~total[-1]):
        m.d.sync += [total.eq(total << 1), hits.eq(hits << 1), zeros.eq(zeros + 1)]
    whole, expected = total[-SHARE_BITS:], hits[-SHARE_BITS:]
    length = lookup([n.bit_length() for n in range(1 << MOST_BOOST)], expected[-MOST_BOOST:])
    shift = register(m, _TOTAL_BITS - 1 - VOTE_BITS + slowness) - zeros
    shift = register(m, register(m, shift) + register(m, length))
    share = Share(register(m, (whole - expected)[:SHARE_BITS]), expected, shift)
    return delay(m, shifting.last, latency(shift)), share


def steps(pipe: Pipeline, voters: list[Voter], share: Share, begins: Bits) -> list[Bits]:
    """Each neuron's step, whose fraction is carried to the next neuron that has its reward."""
    m, misses, hits = pipe.m, list[Bits](), list[Bits]()
    for halvings, votes, reward in voters:
        lane = Pipeline(m, pipe.valid)
        surprise = gated(Mux(reward, share.hit, share.miss), votes).shift_left(SHARE_BITS)
        fine, shift, reward = lane.stage(surprise, (halvings + share.shift)[:6], reward)
        fine, shift, reward = lane.stage(fine >> shift[:3], shift[3:], reward)
        fine >>= shift.shift_left(3)
        miss, hit = lane.stage(gated(fine, ~reward), gated(fine, reward))
        misses, hits = [*misses, miss], [*hits, hit]
    pipe.wait(lane.stages)

    wholes = []
    for fines in (misses, hits):
        sums = running_sums(lane := Pipeline(m, pipe.valid), fines)
        carried = [Signal(2 * SHARE_BITS + 1, reset_less=True) for _ in sums]
        with m.If(begins):
            m.d.sync += carried[-1].eq(1 << STEP_FRACTION - 1)
        with m.Elif(lane.valid):
            fraction = carried[-1][:STEP_FRACTION]
            m.d.sync += [c.eq(fraction + s) for c, s in zip(carried, sums, strict=True)]
        wholes.append([each[STEP_FRACTION:] for each in carried])
    pipe.wait(lane.stages + 1)
    so_far = pipe.stage(*(miss - hit for miss, hit in zip(*wholes, strict=True)))
    pairs = zip(so_far, [Const(0), *so_far], strict=False)
    return pipe.stage(*((now - before)[: STEP.width].as_signed() for now, before in pairs))
