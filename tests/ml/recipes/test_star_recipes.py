import subprocess
import sys
from random import Random

import numpy as np
import pytest
import torch
from onnxruntime import InferenceSession

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import Example, Examples
from rxpulse_ml.features.pieces import Pieces
from rxpulse_ml.labels import Task
from rxpulse_ml.networks import schedule
from rxpulse_ml.networks.encoder import Encoder, load_pretrained
from rxpulse_ml.networks.export import to_int8_onnx
from rxpulse_ml.networks.stars import star_targets
from rxpulse_ml.progress import silent
from rxpulse_ml.recipes import encoder
from rxpulse_ml.recipes.base import softmax
from rxpulse_ml.recipes.calibration import fit_calibration
from rxpulse_ml.recipes.catalog import build
from rxpulse_ml.text.augmentation import fragments, misspell
from tests.support.encoders import tiny_encoder
from tests.support.reviews import WORDS, invented_examples

EXAMPLES = invented_examples(400)
TEST = EXAMPLES.part("test")
STUDENT = {"units": 12, "dimensions": 12, "epochs": 4, "batch_size": 32, "learning_rate": 0.02}


def fitted(recipe, settings, progress=silent, checkpoints=None):
    classifier = build(recipe, Task(), settings)
    classifier.checkpoints = checkpoints
    classifier.fit(EXAMPLES.part("train"), EXAMPLES.part("validation"), progress)
    return classifier


@pytest.mark.parametrize("family", ["roberta", "distilbert"])
def test_other_encoder_families_learn_and_read_a_long_text_whole(family):
    classifier = fitted("encoder", {"encoder": tiny_encoder(family), "epochs": 6, "learning_rate": 0.01})
    assert (classifier.probabilities(TEST.texts).argmax(axis=2) == TEST.labels).mean() > 0.8
    endings = ["tablet doctor " * 100 + " ".join(WORDS[label] * 20) for label in ("negative", "positive")]
    negative, positive = classifier.probabilities(endings)[:, 0, 2]
    assert positive > negative + 0.1


def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(InvalidInputError, match="could not be loaded"):
        fitted("encoder", {"encoder": str(tmp_path)})


def test_the_student_follows_its_teacher_rather_than_the_stars(monkeypatch):
    def contrary(self, texts):
        good = [any(word in text.lower() for word in WORDS["positive"]) for text in texts]
        return np.eye(5, dtype=np.float32)[np.where(good, 0, 4)][:, None].repeat(3, axis=1)

    monkeypatch.setattr("rxpulse_ml.recipes.encoder.EncoderClassifier.star_probabilities", contrary)
    student = fitted("distilled", STUDENT | {"teacher": tiny_encoder(), "teacher_share": 1})
    assert student.star_probabilities(["wonderful relief", "awful rash"])[:, 0].argmax(axis=1).tolist() == [
        0,
        4,
    ]


def test_interrupted_training_resumes_to_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    settings, steps = STUDENT | {"teacher": None}, []

    def interrupt(done, step):
        if done > 0.45:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted("distilled", settings, interrupt, tmp_path)
    resumed = fitted("distilled", settings, lambda *step: steps.append(step), tmp_path)
    assert min(done for done, step in steps if step == "training the student") > 0.4
    assert np.array_equal(
        resumed.probabilities(TEST.texts), fitted("distilled", settings).probabilities(TEST.texts)
    )


def test_a_compressed_student_answers_like_the_student_in_any_batch(tmp_path):
    settings = STUDENT | {"teacher": None}
    student = fitted("distilled", settings, checkpoints=tmp_path)
    compact = fitted("distilled", settings | {"compress_from": 0}, checkpoints=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2  # one student served both
    texts = [*TEST.texts, "relief", "awful rash"]  # the last are shorter than a phrase
    theirs, ours = student.probabilities(texts), compact.probabilities(texts)
    assert not np.array_equal(theirs, ours)
    assert (theirs.argmax(axis=2) == ours.argmax(axis=2)).mean() > 0.9
    assert np.array_equal(ours, np.concatenate([compact.probabilities([text]) for text in texts]))


def test_targets_use_the_stars_where_they_are_known():
    rows = [
        Example("a", {"satisfaction": "positive"}, stars={"satisfaction": 4}),
        Example("b", {"satisfaction": "negative"}),
    ]
    targets = star_targets(
        Examples.collect([*rows, Example("B", {"satisfaction": "positive"}, stars={"satisfaction": 5})])
    )
    assert targets[:, 0].tolist() == [[0, 0, 0, 1, 0], [0.5, 0.5, 0, 0, 0]]
    assert not targets[:, 1:].any()


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    true = random.dirichlet([1, 1, 1], 20_000)
    labels = (random.random((len(true), 1)) > true.cumsum(axis=1)).sum(axis=1).astype(np.int8)
    features = np.concatenate([2 * np.log(true), np.ones((len(true), 1))], axis=1)[:, None]
    assert np.allclose(fit_calibration(features, labels[:, None])[0, :3], np.eye(3) / 2, atol=0.03)


def test_no_piece_comes_from_one_writers_word():
    pieces = Pieces.learn(["tablet " * 3] * 5 + ["quimbleton " * 50], 500, 5)
    assert (len(pieces.ids("TABLET")), len(pieces.ids("quimbleton")) > 5) == (1, True)
    assert pieces.ids("tablet [email]...tablet") == pieces.ids("tablet . tablet")


def test_variants_stay_close_to_their_text():
    text = "First came nausea.Then it passed! Sleeping properly since."
    assert {"first came nausea.", "then it passed!"} < set(found := fragments([text], 200, Random(0)))
    assert all(part in text.lower() for part in found)
    changed = misspell(text, 1, Random(0))
    assert changed != text and len(changed.split()) == len(text.split())


def test_the_shipped_models_are_served_without_the_train_extra():
    script = """
import sys
from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
for folder in SHIPPED_MODELS.values():
    load_model(folder).classifier.probabilities(["fine"])
print({"torch", "gensim", "onnx", "transformers", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_freezing_spares_the_embeddings_and_the_lowest_layers_alone(family):
    body = load_pretrained(tiny_encoder(family, layers=2))[0]
    network = Encoder(body, 15)
    network.freeze(1)
    learning = [name for name, weights in network.named_parameters() if weights.requires_grad]
    assert {name.startswith("head.") or "layer.1." in name for name in learning} == {True}
    assert len(learning) > 10
    with pytest.raises(InvalidInputError, match="fewer than the encoder's 2 layers"):
        network.freeze(2)


def test_a_sample_does_not_favour_odd_ratings(monkeypatch):
    """Each text is clear, and a tenth are rated against it. A judge that saw them would doubt just those."""
    monkeypatch.setattr(encoder, "_WORTH_THINNING", 0)
    random, fillers, rows = Random(0), [f"w{n}" for n in range(6000)], []
    for _ in range(6000):
        said, other = random.sample(["negative", "positive"], 2)
        text = " ".join([said, *random.choices(fillers, k=8)])
        rows.append(Example(text, {"satisfaction": other if random.random() < 0.1 else said}))
    classifier = build("encoder", Task(("satisfaction",), 2), {"most_texts": 1000, "skip_easy": 0.5})
    chosen = classifier._chosen(Examples.collect(rows))
    odd = [
        text.startswith("positive") != bool(label)
        for text, label in zip(chosen.texts, chosen.labels[:, 0], strict=True)
    ]
    assert len(chosen) == 1000
    assert 0.07 < np.mean(odd) < 0.13


def test_an_encoder_that_knows_case_reads_capitals_and_spare_spaces_as_plain_text():
    assert encoder._plain("IT  DIDN'T work,\n I took Zoloft") == "it didn't work, I took Zoloft"


def test_contrast_lets_neutral_win_more_often_without_changing_its_share():
    random = np.random.default_rng(0)
    true = random.dirichlet([2, 1, 2], 5000)
    labels = (random.random((len(true), 1)) > true.cumsum(axis=1)).sum(axis=1).astype(np.int8)
    features = np.concatenate([np.log(true), np.ones((len(true), 1))], axis=1)
    plain, sharp = (
        softmax(features @ fit_calibration(features[:, None], labels[:, None], contrast)[0])
        for contrast in (1, 1.3)
    )
    assert sharp[:, 1].mean() == pytest.approx(plain[:, 1].mean(), abs=1e-5)
    assert (sharp.argmax(axis=1) == 1).sum() > 1.1 * (plain.argmax(axis=1) == 1).sum()
    assert np.array_equal(sharp[:, 2] > sharp[:, 0], plain[:, 2] > plain[:, 0])


def test_a_precise_graph_is_nearer_to_the_network_where_inputs_have_outliers():
    torch.manual_seed(0)
    network = Encoder(load_pretrained(tiny_encoder())[0], 15).eval()
    block = network.body.encoder.layer[0]
    with torch.no_grad():
        block.intermediate.dense.bias[0] = 100
        block.output.dense.weight.mul_(50)[:, 0] = 0
        exact = network(torch.arange(20)[None]).numpy()
    rough, precise = (
        InferenceSession(to_int8_onnx(network, precise=precise)).run(
            None, {"ids": np.arange(20), "lengths": [20]}
        )[0]
        for precise in (False, True)
    )
    assert np.abs(precise - exact).max() < np.abs(rough - exact).max() / 3


def test_a_linear_share_makes_up_for_a_small_sample_and_reuses_its_training(tmp_path):
    settings, steps = {"encoder": tiny_encoder(), "most_texts": 8}, []
    alone = fitted("encoder", settings, checkpoints=tmp_path)
    settings |= {"linear_share": 0.5, "precise": True}
    fitted("encoder", settings, lambda _, step: steps.append(step), tmp_path).save(tmp_path)
    assert "fine-tuning the encoder" not in steps
    (blended := build("encoder", Task(), settings)).load(tmp_path)
    right = [
        (model.probabilities(TEST.texts).argmax(axis=2) == TEST.labels).mean() for model in (alone, blended)
    ]
    assert right[0] < 0.6 < 0.8 < right[1]
