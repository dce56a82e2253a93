"""`bnnbot learn`: learn to label samples from rewards, and answer a test."""

import csv
import json
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from bnnbot.boards.catalog import find_board
from bnnbot.boards.sim.virtual import VirtualBoard
from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.rules import model_class
from bnnbot.golden.state import Array
from bnnbot.golden.tasks import DEFAULT_RULE
from bnnbot.host.brain import Brain, load_brain
from bnnbot.host.chip import Driver, connect
from bnnbot.host.commands.chip_options import add_chip_options
from bnnbot.host.commands.file_checks import check_files
from bnnbot.host.commands.saving import Saver
from bnnbot.host.commands.trial_options import within
from bnnbot.host.files import replacing
from bnnbot.host.networks import load_network, save_network
from bnnbot.host.resuming import resumed
from bnnbot.host.settings import unrepeated
from bnnbot.host.tasks import lessons
from bnnbot.host.tasks.choosing import REWARDS, network_for, reward_settings
from bnnbot.host.tasks.images import CODES, USUAL_CODE
from bnnbot.host.tasks.sample_files import (
    FASHION_MNIST,
    SampleSet,
    fashion_files,
    read_archive,
    read_fashion,
)
from bnnbot.host.tasks.samples import as_labels, classes_of, known_outputs, outputs_of

_PROGRESS_ROWS = 10


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add(
        "train",
        metavar="TRAIN.npz",
        help="a file with `bits` and `labels`, or fashion-mnist, or a folder of its four files",
    )
    add("--test", type=Path, metavar="TEST.npz", help="a file with `bits`, and perhaps `labels`")
    add("--passes", type=within(0, 10_000), metavar="N", help="(default: 5, more for few samples)")
    add("--reward", choices=REWARDS, help="for the chosen output (the default), or for each")
    add("--code", choices=CODES, help=f"for Fashion-MNIST's images (default: {USUAL_CODE})")
    add("--answers", type=Path, metavar="FILE.csv", help="write the answers to the test")
    add("--write-network", type=Path, metavar="FILE.json", help="for `bnnbot build --network`")
    add_chip_options(parser, DEFAULT_RULE)


def run(args: Namespace) -> None:
    """Train, test, and print the accuracy."""
    train, test = _sample_sets(args)
    if train.labels is None:
        raise BnnbotError(f"{args.train}: it has no array named labels")
    brain = _brain(args, train.samples.inputs, train.labels)
    memory = brain.gun or {}
    classes = np.array(memory["classes"])
    outputs, truth = known_outputs(train.labels, classes), test and _truth(test, brain, classes)
    if args.write_network:
        with args.outputs.writing(args.write_network):
            save_network(args.write_network, brain.network)

    summary: dict[str, Any] = {"network": str(brain.network), "classes": len(classes)}
    with connect(brain.network, args.device, args.board, state=brain.state) as chip:
        if args.verify:
            chip.shadow(verify=True)
        with Saver(args, chip, lambda: memory).saving():
            summary |= _train(args, chip, train.samples.frames, outputs)
        if test:
            summary |= _test(args, chip, test.samples.frames, truth, classes)
    print(json.dumps(summary) if args.json else _report(summary))


def _sample_sets(args: Namespace) -> tuple[SampleSet, SampleSet | None]:
    path = FASHION_MNIST if args.train.lower() == "fashion-mnist" else Path(args.train)
    path = Path(args.train) if Path(args.train).exists() else path
    fashion = path == FASHION_MNIST or path.is_dir()
    files = [*fashion_files(path, "train"), *fashion_files(path, "t10k")] if fashion else [path]
    outputs = {"--answers": args.answers, "--write-network": args.write_network}
    check_files(args, outputs, [*files, *filter(None, [args.test])])
    if args.answers and not (args.test or fashion):
        raise BnnbotError("--answers needs --test")
    if args.save and args.passes == 0:
        raise BnnbotError("with --passes 0 there is nothing to --save")
    if args.code and not fashion:
        raise BnnbotError("--code is for Fashion-MNIST's images, and an .npz file has bits already")
    code = args.code or USUAL_CODE
    train = read_fashion(path, "train", code) if fashion else read_archive(path)
    if args.test:
        return train, read_archive(args.test)
    return train, read_fashion(path, "t10k", code) if fashion else None


def _brain(args: Namespace, inputs: int, labels: Array) -> Brain:
    """The brain to start from. Its host's side has each output's label, and the images' code."""
    settings = reward_settings(args.reward, unrepeated(args.set))
    code = args.code or USUAL_CODE
    if not args.load:
        classes = classes_of(labels)
        network = network_for(inputs, len(classes), args.network, settings, args.board)
        state = model_class(network).power_on(network, args.seed)
        return Brain(network, state, {"classes": classes.tolist(), "code": code})
    if args.network:
        load_network(args.network, args.board)  # First, as it may be the file of the brain's rule.
    brain = resumed(load_brain(args.load), settings)
    if not (isinstance(brain.gun, dict) and "classes" in brain.gun):
        raise BnnbotError(f"{args.load} is not a brain that `bnnbot learn` saved")
    if (learned := brain.gun.get("code")) != code:
        raise BnnbotError(f"{args.load} learned with --code {learned}")
    classes = as_labels(brain.gun["classes"], brain.network.aims)
    source = args.network or brain.network
    brain.require_network(network_for(inputs, len(classes), source, settings, args.board))
    return brain


def _truth(test: SampleSet, brain: Brain, classes: Array) -> Array | None:
    """The right output for each sample of the test, or -1 for a class that training lacks."""
    if (bits := test.samples.inputs) != brain.network.frame_bits:
        raise BnnbotError(f"a test sample has {bits} bits, not {brain.network.frame_bits}")
    if test.labels is None:
        return None
    truth = outputs_of(test.labels, classes)
    if truth.max() < 0:
        theirs, ours = test.labels[0].item(), classes[0].item()
        raise BnnbotError(f"the test's labels, such as {theirs!r}, are not classes like {ours!r}")
    return truth


def _train(args: Namespace, chip: Driver, frames: Array, outputs: Array) -> dict[str, Any]:
    passes = lessons.usual_passes(len(frames)) if args.passes is None else args.passes
    random, rates, started = np.random.default_rng(abs(args.seed)), [], time.perf_counter()
    worked = _busy_cycles(chip)
    with tqdm(total=passes * len(frames), unit="sample", leave=False, disable=None) as bar:
        for number in range(1, passes + 1):
            right = lessons.teach(
                chip, frames, outputs, random.permutation(len(frames)), bar.update
            )
            rates.append(round(100 * right.mean(), 2))
            if number % -(-passes // _PROGRESS_ROWS) == 0 or number == passes:
                bar.write(f"Pass {number} of {passes}: {rates[-1]:.1f}% right", sys.stderr)
    speed = round(passes * len(frames) / (time.perf_counter() - started))
    figures: dict[str, Any] = {}
    if cycles := _busy_cycles(chip) - worked:
        seconds = cycles / (1e6 * find_board(args.board).clock_mhz)
        figures["chip_samples_per_second"] = round(passes * len(frames) / seconds)
    if args.verify:
        chip.verify_state()
    return figures | {
        "reward": "chosen" if chip.network.strict_reward else "each",
        "samples": len(frames),
        "passes": passes,
        "samples_per_second": speed,
        "learning_curve": rates,
    }


def _busy_cycles(chip: Driver) -> int:
    """How long a virtual board has worked. No other device can tell."""
    return chip.port.timing.worked if isinstance(chip.port, VirtualBoard) else 0


def _test(
    args: Namespace, chip: Driver, frames: Array, truth: Array | None, classes: Array
) -> dict[str, Any]:
    with tqdm(total=len(frames), unit="sample", leave=False, disable=None) as bar:
        answers = lessons.answer(chip, frames, bar.update)
    args.outputs.finish()
    if args.answers:
        with (
            args.outputs.writing(args.answers),
            replacing(args.answers) as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            rows = [["answer"], *classes[answers, None].tolist()]
            csv.writer(file, lineterminator="\n").writerows(rows)
    accuracy = None if truth is None else 100 * np.count_nonzero(answers == truth) / len(truth)
    return {"test_samples": len(frames), "accuracy": accuracy}


def _report(summary: dict[str, Any]) -> str:
    lines = [
        "{network}, reward {reward}: {passes} passes over {samples:,} samples, "
        "{samples_per_second:,} a second."
    ]
    if "chip_samples_per_second" in summary:
        lines.append(
            "At the board's clock, the chip would take {chip_samples_per_second:,} a second."
        )
    if summary.get("accuracy") is not None:
        lines.append("Right on {accuracy:.2f}% of {test_samples:,} test samples.")
    elif "test_samples" in summary:
        lines.append("Answered {test_samples:,} test samples, which have no labels.")
    return "\n".join(lines).format_map(summary)
