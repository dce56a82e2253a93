"""R-STDP plus the episodic layer, whose slow and fast experts compete for the aim by reward."""

from collections.abc import Mapping
from typing import ClassVar

from amaranth import Cat, Mux
from amaranth.lib import wiring

from bnnbot.golden.parts.attention import EVERY
from bnnbot.golden.parts.episodic import FAST, SLOW, Kind
from bnnbot.golden.parts.votes import BIN_BITS
from bnnbot.golden.rules.recall import PRIOR_SHIFT, TRUST
from bnnbot.golden.rules.recall_network import RecallNetwork
from bnnbot.hdl.episodic.attention import Attention
from bnnbot.hdl.episodic.boxes import Boxes
from bnnbot.hdl.episodic.paged_ring import PagedRing
from bnnbot.hdl.episodic.ring import Ring
from bnnbot.hdl.episodic.serial_ring import SerialRing
from bnnbot.hdl.episodic.smoother import Smoother
from bnnbot.hdl.lanes import Sweep
from bnnbot.hdl.logic.arithmetic import less, saturate
from bnnbot.hdl.logic.registers import register
from bnnbot.hdl.parts.reverse import missed
from bnnbot.hdl.pipeline import Bits, mapped
from bnnbot.hdl.rules import rstdp
from bnnbot.hdl.sequencing.actions import Assign, Route, start
from bnnbot.hdl.streams import Vector, ended


class Rule(rstdp.Rule):
    """The R-STDP network, and beside it a ring of remembered waves."""

    network: RecallNetwork

    LANES: ClassVar[Mapping[str, int]] = {"hidden": 24}  # The ring sets the pace.

    def build(self) -> None:
        super().build()
        network, reg = self.network, self.registers
        lanes, width = self.frames.lanes, network.key_bytes + 1
        ring: Ring
        if self.fabric.banks > 1:
            paging = self.fabric.paging(network.episodes, 8 * width)
            ring = PagedRing(network, lanes, paging, self.state)
            self.chores.append(ring.stale)
        else:
            ring = SerialRing(network, lanes, self.ram(self.regions["episodes"], width), self.state)
        self.ring = self.hold("episodes", ring, cursor=reg.cursor, full=reg.full)
        self.scans["kernel"] = ring.kernel_scan, 1
        self.advice = self.latch("advice", lanes=2)
        self.half_bin = register(self.m, (self.readout.aimed << 1) + self.landing.miss)
        """Where the wave landed."""
        if network.attention:
            self.attention = self.hold(
                "attention",
                Attention(ring, self.state),
                key=register(self.m, ring.key),
                place=self.half_bin,
                width=self.landing.width,
                slowness=register(self.m, reg.attention_slowness + self.readout.halvings),
            )
            self.chores.append(self.attention.stale)
            self.m.d.comb += ring.weights.eq(self.attention.weights)
            self.m.d.comb += self.attention.fetched.eq(ring.fetched)
            wiring.connect(self.m, self.attention.review, ring.review)
            wiring.connect(self.m, ring.reviewed, self.attention.voices)
            wiring.connect(self.m, self.attention.fetch, ring.fetch)

    def build_reverse_signal(self) -> None:
        if not self.network.fixed_hidden:
            super().build_reverse_signal()

    def aim(self) -> Bits:
        self.load(self.ring, self.frames)
        if isinstance(self.ring, PagedRing):
            advice = self._advise_together(self.ring)
        else:
            assert isinstance(self.ring, SerialRing)
            advice = self._advise_in_turn(self.ring)
        self.step(self.advice.keep(Cat(advice)))
        return Mux(self.registers.trust[-1], advice[SLOW], advice[FAST])

    def _advise_together(self, ring: PagedRing) -> list[Bits]:
        """Add the steps that find both experts' aims in one search."""
        reg, (priors, routes) = self.registers, self._priors()
        self.step(start(ring.recall, fast_span=reg.fast_span))
        counts, winners = [], []
        for expert, votes in enumerate(ring.votes):
            boxes = Boxes(self.network.aims, priors.p.value.shape())
            self.add(f"boxes{expert}", boxes, width=self.cue.width)
            winners.append(self.add_winner(boxes.shape, reg.trust[-1] != expert, f"winner{expert}"))
            wiring.connect(self.m, boxes.scores, winners[-1].scores)
            routes.append(Route(priors, boxes.priors))
            counts.append(Route(votes, boxes.votes))
        self._predict(ring, priors, routes)
        self.step(start(ring.count), *counts, until=winners[SLOW].done)
        return [winner.winner for winner in winners]

    def _advise_in_turn(self, ring: SerialRing) -> list[Bits]:
        """Add the steps that find the slow expert's aim, then with more votes the fast one's."""
        m, reg, (priors, routes) = self.m, self.registers, self._priors()
        shape = priors.p.value.shape()
        smoother = self.add("smoother", Smoother(self.network.aims, shape, ring.poll_latency))
        winner = self.add_winner(smoother.shape, decides=ring.expert == ~reg.trust[-1])
        wiring.connect(m, smoother.poll, ring.poll)
        wiring.connect(m, smoother.scores, winner.scores)
        m.d.comb += smoother.votes.eq(ring.votes)

        def advise() -> Bits:
            smoothing = self.step(start(smoother.smooth, width=self.cue.width), until=winner.done)
            return register(m, winner.winner, smoothing.active)

        self.step(start(ring.clear), until=ring.done)
        slow = start(ring.recall, expert=SLOW, span=self.network.episodes)
        self.step(slow, until=ring.done if self.fabric.shared_words else 1)
        self._predict(ring, priors, [*routes, Route(priors, smoother.priors)])
        advice = [advise()]
        self.step(start(ring.recall, expert=FAST, span=reg.fast_span), until=ring.done)
        return [*advice, advise()]

    def _priors(self) -> tuple[Vector, list[Route]]:
        scores, routes = self.readout.scores()
        return mapped(self.m, scores, scores.p.value.shift_right(PRIOR_SHIFT)), routes

    def _predict(self, ring: Ring, priors: Vector, routes: list[Route]) -> None:
        """Add the layers' steps, which run during the search unless they share its memory."""
        self.hidden.fire(self.readout.synapses)
        self.step(start(self.readout.synapses.sweep, op=Sweep.SUM), *routes, until=ended(priors))
        self.step(until=~ring.recalling)

    def learn(self) -> None:
        m, network, reg, landing = self.m, self.network, self.registers, self.landing
        half_bin = self.half_bin
        advice = (self.advice.value.word_select(n, len(self.readout.aimed)) for n in (SLOW, FAST))
        slow, fast = (missed(m, register(m, half_bin - (a << 1)), landing.width) for a in advice)
        beyond = ~less(half_bin, 2 * network.aims)
        inside = Mux(half_bin[-1], 0, Mux(beyond, network.aims - 1, half_bin[1:]))
        landed = register(m, inside[:BIN_BITS])
        judged = Mux(missed(m, landing.miss, landing.width), Kind.MISSED, Kind.HIT)
        kind = Mux(landing.salient, judged, Kind.VIRTUAL)
        due = landing.salient | (self.tag[: network.stride.bit_length() - 1] == 0)
        recruits = register(m, due & reg.episodic_learns)
        wraps = register(m, reg.cursor == network.episodes - 1)
        trust = register(m, saturate(reg.trust + slow - fast, TRUST))

        self.load(self.ring, self.frames, when=recruits)
        if network.attention:  # The lesson goes on while the layers learn.
            lesson = recruits & reg.attention_learns & (reg.cursor[: EVERY.bit_length() - 1] == 0)
            self.step(start(self.attention.teach), when=register(m, lesson))
        if network.fixed_hidden:
            self.load(self.readout.synapses, self.hidden.spikes, lag=reg.stdp_lag)
            self.readout.learn()
        else:
            super().learn()
        if network.attention:
            self.step(until=~self.attention.busy)
        recruit = start(self.ring.recruit, bin=landed, kind=kind)
        self.step(recruit, until=self.ring.done, when=recruits)
        self.step(
            Assign(reg.cursor, Mux(wraps, 0, reg.cursor + 1)),
            Assign(reg.full, reg.full | wraps),
            Assign(reg.trust, trust, when=landing.salient),
            when=recruits,
        )
