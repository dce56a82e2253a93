"""A whole learner, for any rule, with streams for ports."""

from importlib import import_module

from amaranth import Const, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.network import Network
from bnnbot.golden.protocol import wire
from bnnbot.golden.rules import gateware_module
from bnnbot.golden.state import State
from bnnbot.hdl.fabric import Fabric
from bnnbot.hdl.logic.arbiter import oldest
from bnnbot.hdl.logic.registers import delay, register
from bnnbot.hdl.logic.selection import any_of
from bnnbot.hdl.memory.scan import Scanner
from bnnbot.hdl.memory.table import Scratch
from bnnbot.hdl.parts.feeder import frame_byte
from bnnbot.hdl.payloads import ACCESS, cue_layout, landing_layout
from bnnbot.hdl.pipeline import Bits
from bnnbot.hdl.sequencing.circuit import Circuit
from bnnbot.hdl.streams import Job, Stream


class Learner(wiring.Component):
    """Aims at each `cue` and learns from each `landing`, exactly as the golden model does.

    A cue is a `Tick` without its landings, whose ages count from the last cue served. Cues,
    landings and accesses are served in the order in which they are offered, and in that order if
    offered on one cycle. Each is acknowledged when its payload is no longer needed.

    A cue for the side memory is answered with an aim of 0.

    `aim` is offered as its cue is acknowledged, and its payload stays until the next aim. Only the
    next cue waits for it to be taken. `busy` marks work that goes on after an acknowledgement.
    `access`, `written`, `exhausted` and `read` reach all state, and are those of a `Scanner`.

    A learner that is `bytewise` takes each frame on `frame`, a byte at a time, before its cue.

    It powers up holding `state`, such as a golden model's, or else zeros for a host to replace.
    """

    cue: Stream[data.View]
    frame: Job
    aim: Stream[Bits]
    landing: Stream[data.View]
    access: Stream[data.View]
    written: Stream[Bits]
    exhausted: Bits
    read: Stream[Bits]
    busy: Bits

    def __init__(
        self,
        network: Network,
        fabric: Fabric | None = None,
        state: State | None = None,
        *,
        bytewise: bool = False,
    ) -> None:
        self._network, self._fabric, self._state = network, fabric or Fabric(), state
        if state and self._fabric.shared_words:
            raise ValueError("a shared memory cannot power up holding state: write it instead")
        super().__init__(
            {
                "cue": In(stream.Signature(cue_layout(network, not bytewise))),
                **({"frame": In(frame_byte(network.frame_columns))} if bytewise else {}),
                "aim": Out(stream.Signature(range(network.aims))),
                "landing": In(stream.Signature(landing_layout(network))),
                "access": In(stream.Signature(ACCESS)),
                "written": In(stream.Signature(8)),
                "exhausted": In(1),
                "read": Out(stream.Signature(8)),
                "busy": Out(1),
            }
        )

    def circuit(self) -> Circuit:
        """The blocks of the network's rule, not yet sequenced."""
        module = import_module(gateware_module(self._network))
        if not hasattr(module, "Rule"):
            raise BnnbotError(f"{module.__file__} has no gateware, a class Rule: use the model")
        circuit: Circuit = module.Rule(
            self._network, self._fabric, self._state, self.cue.payload, self.landing.payload
        )
        return circuit

    def elaborate(self, platform: object) -> Module:
        circuit = self.circuit()
        m = circuit.m
        reflecting = Signal()
        settled = delay(m, ~any_of(circuit.chores))  # Low from power-on.
        m.d.comb += self.busy.eq(~settled | reflecting)
        aims, learns, scans = self._triggers(m)

        aside = register(m, self.cue.p.side.any()) if self._network.side_neurons else Const(0)
        answers = []
        if self._network.side_neurons:
            answers.append(circuit.side_routine(aims & aside, self.aim.payload).active)
        handing = circuit.aim_routine(aims & ~aside, self.aim.payload, getattr(self, "frame", None))
        answered = any_of([handing.active, *answers])
        m.d.sync += self.aim.valid.eq(answered | self.aim.valid & ~self.aim.ready)
        m.d.comb += self.cue.ready.eq(delay(m, answered))
        circuit.reflect()
        m.d.sync += reflecting.eq(handing.active | reflecting & ~circuit.program.end())

        frozen = circuit.registers.frozen
        circuit.learn_routine(learns & ~frozen)
        m.d.comb += self.landing.ready.eq(circuit.program.end() | delay(m, learns & frozen))

        circuit.finish()
        self._scan(circuit, scans)
        return m

    def _triggers(self, m: Module) -> list[Bits]:
        """A pulse for each cue, each landing and each access, when its turn has come."""
        sources = self.cue, self.landing, self.access
        cue, landing, access = oldest(m, sources)
        serving = Signal()
        begins = [turn & ~self.busy & ~serving for turn in (cue & ~self.aim.valid, landing, access)]
        m.d.sync += serving.eq(any_of(begins) | serving & ~any_of(s.ready for s in sources))
        return [delay(m, each) for each in begins]

    def _scan(self, circuit: Circuit, trigger: Bits) -> None:
        """Put the identity, and then every region, behind a scanner."""
        m = circuit.m
        ports, lanes = zip(*(circuit.scans[name] for name in circuit.regions), strict=True)
        if not self._state:  # A host will have to load all of it.
            wire.require_reach(circuit.regions, lanes)
        sizes = [r.word_bytes(n) for r, n in zip(circuit.regions.values(), lanes, strict=True)]
        m.submodules.scanner = scanner = Scanner([1, *sizes])
        for scan, port in zip(scanner.regions[1:], ports, strict=True):
            wiring.connect(m, scan, port)

        text = wire.Identity(wire.VERSION, wire.label(self._network), lanes).encode()
        identity = scanner.regions[0]
        m.d.comb += identity.outgoing.eq(Scratch(m, 8, len(text), text).read(identity.address))

        wiring.connect(m, wiring.flipped(self.written), scanner.written)
        wiring.connect(m, wiring.flipped(self.read), scanner.read)
        m.d.comb += [
            scanner.exhausted.eq(self.exhausted),
            scanner.access.valid.eq(trigger),
            circuit.accessed.eq(trigger),
            scanner.access.payload.eq(self.access.payload),
            self.access.ready.eq(scanner.access.ready),
        ]
