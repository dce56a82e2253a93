"""What every learning rule is: blocks, and the steps that a cue and a landing set going."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from amaranth import Array, Cat, Shape, Signal, Value
from amaranth.hdl import ValueLike
from amaranth.lib import data, wiring

from bnnbot.golden.model import STAGE_ENDS
from bnnbot.golden.network import SIDE_KEY_BITS, Network
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.state import State
from bnnbot.hdl.fabric import Fabric
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.arithmetic import narrow
from bnnbot.hdl.logic.registers import position, register
from bnnbot.hdl.logic.selection import gated
from bnnbot.hdl.parts.feeder import Feeder
from bnnbot.hdl.parts.history import History
from bnnbot.hdl.parts.latch import Latch
from bnnbot.hdl.parts.side_memory import SIDE_LANES, SideMemory
from bnnbot.hdl.parts.winner import Winner
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.sequencing.actions import Action, Assign, Route, Start, start
from bnnbot.hdl.sequencing.blocks import Blocks
from bnnbot.hdl.sequencing.program import Step
from bnnbot.hdl.streams import Job, Vector, ended
from bnnbot.hdl.synapses import Synapses

OFFER_LEAD = 2
"""Cycles from when a learner takes up an offer to its first step."""


class Loadable(Protocol):
    """A block that takes a vector of inputs, and says when it has them."""

    pre: Vector
    loaded: Bits


class Circuit(Blocks, ABC):
    """The inside of a learner, as it is being built. A rule adds its blocks, `aim` and `learn`.

    `cue` and `landing` hold still while the steps of `aim` and `learn` run. So does `tag`, which
    is the present tick's in `aim` and the wave's in `learn`.
    """

    def __init__(
        self,
        network: Network,
        fabric: Fabric,
        state: State | None,
        cue: data.View,
        landing: data.View,
    ) -> None:
        super().__init__(network, fabric, state)
        self.cue, self.landing = cue, landing
        self.step = self.program.step
        self.tag = Signal(range(network.tags))
        self.frame_hearers: list[tuple[Vector, Bits]] = []
        """Ports that are sent the frame as it is filed, each on a condition."""
        self.accessed = Signal()
        """A pulse for each time that the host reads or writes any state."""
        self._aim_latch: Latch | None = None
        self._scores = self.table("scores") if network.keeps_scores else None
        self.build()

    @abstractmethod
    def build(self) -> None:
        """Add the rule's blocks."""

    @abstractmethod
    def aim(self) -> Bits:
        """Add the steps that aim at the window, and return the aim bin as they leave it."""

    @abstractmethod
    def learn(self) -> None:
        """Add the steps that learn from one wave."""

    def reflect(self) -> None:
        """Add any steps that follow every aim, once it is out. They may read `tag`, not `cue`."""

    @property
    def explore_bits(self) -> Bits:
        """How many bits of jitter to add. A frozen chip adds none."""
        return gated(self.registers.explore_bits, ~self.registers.frozen)

    def add_winner(self, shape: Shape, decides: ValueLike = 1, name: str = "winner") -> Winner:
        """Add the block that picks the aim. The chip keeps the scores that it `decides` by."""
        winner = self.add(name, Winner(shape, self.network.aims))
        if self._scores:
            scores, write = winner.scores, self._scores.write
            aim = position(self.m, scores.valid, scores.p.last, self.network.aims)
            with self.m.If(scores.valid & decides):
                self.m.d.comb += [write.valid.eq(1), write.p.address.eq(aim)]
                self.m.d.comb += write.p.word.eq(scores.p.value)
        return winner

    def latch(self, region: str, lanes: int = 1) -> Latch:
        """Add the memory of a region that has a word for each tag."""
        return Latch(self.m, self.table(region, lanes), self.tag)

    def latch_aims(self) -> Bits:
        """Keep every aim in the region `aimed`, and return the one under the tag."""
        self._aim_latch = self.latch("aimed")
        return self._aim_latch.value

    def replay(self, history: History, lag: ValueLike = 0, age: int = 0) -> Start:
        """The action that sends out the traces of `age` ticks before `tag`."""
        tag = register(self.m, narrow(self.tag + age, self.tag.shape())) if age else self.tag
        return start(history.replay, tag=tag, lag=lag)

    def load(
        self,
        block: Loadable,
        history: History,
        *also: Action,
        lag: ValueLike = 0,
        age: int = 0,
        when: ValueLike = 1,
    ) -> Step:
        """Add a step that makes those traces a block's inputs."""
        actions = self.replay(history, lag, age), Route(history.traces, block.pre), *also
        return self.step(*actions, until=block.loaded, when=when)

    def sweep(self, engine: Synapses, op: Sweep, when: ValueLike = 1, **orders: Bits) -> Step:
        """Add a step in which an engine updates its synapses."""
        return self.step(start(engine.sweep, op=op, **orders), until=engine.done, when=when)

    def by_stage(self, values: Sequence[ValueLike]) -> Bits:
        """The entry for the present stage, or the last entry in later ones."""
        later = [values[-1]] * ((1 << len(self.registers.stage)) - len(values))
        return Value.cast(Array([*values, *later])[self.registers.stage])

    def aim_routine(self, trigger: Bits, result: Bits, frame: Job | None = None) -> Step:
        """Add all that happens to a cue, and return the last step, which puts the aim in `result`.

        The clock moves, the frame is filed and the rule aims. The frame is the cue's, unless its
        bytes have come on the port `frame`.
        """
        network, reg = self.network, self.registers
        copies = network.tags - network.oldest
        feeder = Feeder(network.frame_columns, self.frames.lanes, copies, frame is not None)
        if frame is None:
            self.add("feeder", feeder, frame=self.cue.frame)
        else:
            wiring.connect(self.m, wiring.flipped(frame), self.add("feeder", feeder).byte)
        self._open_routine(
            trigger, self.cue, Assign(reg.clock, reg.clock + 1), Assign(self.tag, ~reg.clock)
        )
        stage_ends = Cat(reg.clock[bit] for bit in STAGE_ENDS).bit_select(reg.stage, 1)
        self.step(
            start(feeder.feed, fresh=self.cue.fresh),
            start(self.frames.record, tag=self.tag),
            Route(feeder.beats, self.frames.spikes),
            *(Route(feeder.beats, *hearer) for hearer in self.frame_hearers),
            Assign(reg.stage, reg.stage + 1, when=stage_ends & ~reg.frozen),
            until=ended(feeder.beats),
        )
        aim = self.aim()
        latching = [self._aim_latch.keep(aim)] if self._aim_latch else []
        handing = self.step(Assign(result, aim), *latching)
        self.program.timeline.withdraw(self.cue)
        return handing

    def side_routine(self, trigger: Bits, result: Bits) -> Step:
        """Add all that happens to a cue for the side memory, and return the last step."""
        reg, frame, teaches = self.registers, self.cue.frame, self.cue.side[1]
        memory = SideMemory(self.network.side_neurons, self.state)
        key, learns = register(self.m, frame[:SIDE_KEY_BITS]), reg.side_learns & ~reg.frozen
        self.add("side_memory", memory, key=key, learns=learns)
        self.scans |= {name: (getattr(memory, name), n) for name, n in SIDE_LANES.items()}
        self._open_routine(trigger, self.cue)
        teach = start(memory.teach, bin=frame[SIDE_KEY_BITS:][:BIN_BITS])
        self.step(teach, until=memory.done, when=teaches)
        self.step(start(memory.consult), until=memory.done, when=~teaches)
        return self.step(Assign(result, 0))

    def learn_routine(self, trigger: Bits) -> None:
        """Add all that happens to a landing."""
        self._open_routine(
            trigger, self.landing, Assign(self.tag, self.landing.age - self.registers.clock)
        )
        self.learn()

    def _open_routine(self, trigger: Bits, offer: data.View, *first: Assign) -> None:
        """Open the routine for an offer, with assignments that come before its first step."""
        self.program.begin(trigger)
        self.program.timeline.changes(Cat(offer, self.registers.word), after=-OFFER_LEAD)
        for target, value, when in first:
            with self.m.If(trigger & when):
                self.m.d.sync += target.eq(value)
            self.program.timeline.changes(target, after=0)
