"""The classifier, the agent and `bnnbot learn`."""

import csv
import gzip
import pickle
import struct
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from battle_tools import command, figures, refusal
from bench import assert_same_state
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer

from bnnbot.golden.errors import BnnbotError
from bnnbot.golden.tick import Reward
from bnnbot.host.brain import load_brain
from bnnbot.host.tasks.agent import Agent
from bnnbot.host.tasks.classifier import Classifier
from bnnbot.host.tasks.images import edge_bits
from bnnbot.host.tasks.samples import Samples, thermometer

GREYS, DIGITS = load_digits(return_X_y=True)
BITS = GREYS > 7
SMALL = {"hidden": [64]}
QUICK = ["--set=hidden=[64]", "--passes=3", "--reward=each"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("train.npz", bits=BITS[:1500], labels=DIGITS[:1500])
    np.savez("test.npz", bits=BITS[1500:], labels=DIGITS[1500:])


def answers(*options, train="train.npz", test="test.npz"):
    figures("learn", train, "--test", test, "--answers=a.csv", *options)
    with Path("a.csv").open(encoding="utf-8", newline="") as file:
        return [row["answer"] for row in csv.DictReader(file)]


def test_the_classifier_works_in_scikit_learn():
    classifier = clone(Classifier(passes=15).set_params(settings={"hidden": [128]}))
    assert is_classifier(classifier)
    pipeline = make_pipeline(Binarizer(threshold=7), classifier)
    assert cross_val_score(pipeline, GREYS, DIGITS, cv=2).min() > 0.7


def test_predicting_and_pickling_change_nothing_and_scores_agree():
    names = np.array(["zero", "one", "two"])[DIGITS[DIGITS < 3]]
    bits = BITS[DIGITS < 3]
    plain, probed = (Classifier(settings=SMALL).partial_fit(bits, names) for _ in range(2))
    predicted = probed.predict(bits)
    assert np.array_equal(predicted[::-1], probed.predict(bits[::-1]))
    assert np.array_equal(probed.classes_[probed.decision_function(bits).argmax(1)], predicted)
    probed = pickle.loads(pickle.dumps(probed))
    for classifier in (plain, probed):
        classifier.partial_fit(bits, names).partial_fit(bits[:1], names[:1])
    assert_same_state(plain.state_, probed.state_)
    assert plain.score(bits, names) > 0.85
    with pytest.raises(ValueError, match="'three' is not one of the classes"):
        plain.partial_fit(bits[:1], ["three"])
    with pytest.raises(ValueError, match="not fitted"):
        Classifier().predict(bits)


@pytest.mark.parametrize(
    "bits",
    [
        BITS.astype(np.uint8),
        BITS.astype(np.float16),
        2 * BITS.astype(np.int8) - 1,
        np.asfortranarray(2.0 * BITS - 1),
        BITS.reshape(-1, 8, 8),
        BITS.tolist(),
    ],
)
def test_bits_mean_the_same_in_any_form(bits):
    assert np.array_equal(Samples.of(bits).frames, np.packbits(BITS, 1, "little"))


def test_learn_answers_in_the_labels_own_terms_and_as_it_scores():
    plain = answers(*QUICK)
    accuracy = figures("learn", "train.npz", "--test=test.npz", *QUICK)["accuracy"]
    assert accuracy == pytest.approx(100 * np.mean(np.array(plain, int) == DIGITS[1500:]))
    assert accuracy > 60
    words = np.array([f'{digit}, or "é"' for digit in range(10)])
    np.savez("blind.npz", BITS=BITS[1500:])
    for labels, spelt in [(words, words), (np.arange(10.0), range(10))]:
        np.savez("other.npz", bits=BITS[:1500], labels=labels[DIGITS[:1500], None])
        expected = [str(spelt[int(answer)]) for answer in plain]
        assert answers(*QUICK, train="other.npz", test="blind.npz") == expected


def test_a_saved_brain_and_a_written_network_give_the_same_answers():
    first = answers(*QUICK, "--save=b.npz", "--write-network=n.json")
    assert load_brain(Path("b.npz")).state["frozen"] == 0
    assert answers("--load=b.npz", "--passes=0") == first
    assert answers("--network=n.json", "--passes=3") == first


def test_the_virtual_board_learns_as_the_model():
    options = ["--set=hidden=[16]", "--passes=1", "--board=icebreaker"]
    assert answers(*options, "--device=sim", "--verify") == answers(*options)


def test_only_a_virtual_board_tells_its_own_speed():
    options = [
        "learn",
        "train.npz",
        "--test=test.npz",
        "--set=hidden=[16]",
        "--passes=1",
        "--board=icebreaker",
    ]
    assert "chip_samples_per_second" not in figures(*options)
    cycles = 48e6 / figures(*options, "--device=sim")["chip_samples_per_second"]
    assert 100 < cycles < 2000


def test_on_fashion_mnist_a_hidden_layer_that_learns_beats_a_frozen_one():
    options = ["learn", "fashion-mnist", "--set=hidden=[128]", "--passes=1"]
    learned, frozen = (figures(*options, f"--set=hidden_learns={n}")["accuracy"] for n in (1, 0))
    assert learned > 75 and learned > frozen + 2


def test_the_edge_code_tells_upright_stripes_from_level_ones_of_the_same_grey():
    upright = np.tile(np.array([0, 0, 200, 200], np.uint8), (28, 7))
    bits = edge_bits(np.stack([upright, upright.T]))
    middle = bits[:, :588].reshape(2, 7, 7, 6, 2)[:, 3, 3, :, 1]
    assert [np.flatnonzero(directions).tolist() for directions in middle] == [[0], [3]]
    assert np.array_equal(*bits[:, 588:]) and bits.shape == (2, 784)


def test_fashion_mnist_says_how_to_get_it_and_when_it_is_damaged():
    assert "apt-get install dataset-fashion-mnist" in refusal("learn", ".")
    header = struct.pack(">4I", 0x803, 5, 28, 28)
    Path("train-images-idx3-ubyte.gz").write_bytes(gzip.compress(header + bytes(784)))
    assert "train-images-idx3-ubyte.gz is damaged" in refusal("learn", ".")


@pytest.mark.parametrize(
    ("name", "arrays", "cause"),
    [
        ("train", dict(bits=GREYS, labels=DIGITS), "but one is 5.0"),
        ("train", dict(bits=[[0, 1], [-1, 1]], labels=[0, 1]), "but one is 0"),
        ("train", dict(bits=[[0, 1], [np.nan, 1]], labels=[0, 1]), "but one is nan"),
        ("train", dict(bits=[["0"], ["1"]], labels=[0, 1]), "but one is '0'"),
        ("train", dict(bits=BITS[0], labels=DIGITS), "samples by inputs"),
        ("train", dict(bits=BITS[:0], labels=DIGITS[:0]), "samples by inputs"),
        ("train", dict(bits=np.ones((2, 5000)), labels=[0, 1]), "5000, outside 1 to 4096"),
        ("train", dict(x=BITS, y=DIGITS), "no array named bits, only: x, y"),
        ("train", dict(bits=BITS), "no array named labels"),
        ("train", dict(bits=BITS, labels=DIGITS[1:]), "need as many labels"),
        ("train", dict(bits=BITS, labels=np.eye(10)[DIGITS]), "need as many labels"),
        ("train", dict(bits=BITS, labels=DIGITS / 2), "whole numbers or all text"),
        ("train", dict(bits=BITS[:2], labels=[1, np.nan]), "none missing"),
        ("train", dict(bits=BITS[:2], labels=np.array(["a", "b"], object)), "astype(str)"),
        ("train", dict(bits=BITS, labels=DIGITS * 0), "classes apart, not 1"),
        ("train", dict(bits=BITS, labels=range(len(BITS))), "classes apart, not 1797"),
        ("test", dict(bits=BITS[:, 1:]), "has 63 bits, not 64"),
        ("test", dict(bits=BITS, labels=DIGITS.astype(str)), "such as '0', are not classes"),
    ],
)
def test_bad_samples_are_refused_by_their_cause(name, arrays, cause):
    np.savez(name, **arrays)
    assert cause in refusal("learn", "train.npz", "--test=test.npz", "--save=b.npz")
    assert not Path("b.npz").exists()


def test_bad_files_and_options_are_refused():
    Path("cut.npz").write_bytes(Path("train.npz").read_bytes()[:-50])
    for options, cause in [
        ("cut.npz", "not a whole .npz"),
        ("absent.npz", "no such file"),
        ("train.npz --answers=a.csv", "needs --test"),
        ("train.npz --test=test.npz --answers=test.npz", "would overwrite an input"),
        ("train.npz --set=aims=4", "does not suit a task of 64 inputs and 10 outputs"),
        ("train.npz --reward=each --set=strict_reward=true", "given twice"),
    ]:
        assert cause in refusal("learn", *options.split())
    assert "Pass 3 of 3" in command("learn", "train.npz", *QUICK).stderr


def test_each_action_is_rewarded_once_with_the_sum_over_its_horizon(monkeypatch):
    ticks = []
    with Agent(1, 2, horizon=3) as agent:
        monkeypatch.setattr(agent.chip, "tick", lambda tick: ticks.append(tick) or 0)
        for step in [(1,), (0,), (1,), (1, True), (1, False, True), (0,)]:
            agent.act([1])
            agent.reward(*step)
        heard = [tick.landings for tick in ticks]
        ending = Reward(3, (170,)), Reward(2, (170,)), Reward(1, (85,))
        assert heard == [(), (), (), (Reward(3, (170,)),), ending, (Reward(1, (255,)),)]
        agent.act([0])
        with pytest.raises(BnnbotError, match="add up to -1 within the horizon"):
            agent.reward(-1, True)


def test_the_agent_learns_to_balance_a_pole():
    levels = np.outer([2, 1, 0.1, 1], (even := np.linspace(-1, 1, 31)) * abs(even))
    env, lengths = gymnasium.make("CartPole-v1"), []
    with Agent(levels.size, 2, horizon=90, patience=40) as agent:
        for episode in range(130):
            (observation, _), ended = env.reset(seed=episode), [False]
            lengths.append(0)
            while not any(ended):
                observation, reward, *ended, _ = env.step(
                    agent.act(thermometer(observation, levels))
                )
                agent.reward(reward, *ended)
                lengths[-1] += 1
    assert np.mean(lengths[:20]) < 40 and np.mean(lengths[-20:]) > 80
