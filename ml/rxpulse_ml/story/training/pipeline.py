"""From labels and a corpus to a reader's folder. Each stage keeps its work, so a second run resumes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.networks.loop import best_device
from rxpulse_ml.progress import Progress
from rxpulse_ml.story.inputs import Encoder, Inputs, subject_of
from rxpulse_ml.story.lexicon.entries import concepts
from rxpulse_ml.story.manifest import ReaderManifest
from rxpulse_ml.story.reader import Network
from rxpulse_ml.story.training.corpus import Review, read_corpus
from rxpulse_ml.story.training.examples import Example, labelled_example, psytar_example
from rxpulse_ml.story.training.fitting import Schedule, answers, fit
from rxpulse_ml.story.training.invented import invent, listed
from rxpulse_ml.story.training.labels import Labelled, read_labels
from rxpulse_ml.story.training.network import to_graph
from rxpulse_ml.story.training.psytar import read_psytar
from rxpulse_ml.story.training.scoring import choose_thresholds, common_effects
from rxpulse_ml.story.training.selection import most_telling_first, training_texts
from rxpulse_ml.story.training.teacher import Teacher
from rxpulse_ml.story.training.vectors import learn_vectors
from rxpulse_ml.text.split import text_hash

_TEACHER = Schedule(words_per_step=1400, rate=2e-3, dropout=0.15, word_dropout=0.1, encoder_rate=1.5e-4)
_STUDENT = Schedule(words_per_step=3000, rate=4e-3, dropout=0.1, word_dropout=0.03)
_FINISH = Schedule(words_per_step=3000, rate=3e-3, dropout=0.25, word_dropout=0.08)
_CHUNK = 4000  # reviews that the teacher labels between saves
_INVENTED_ROUNDS = 20
_LABELS_PER_LIST = 15
_DIFFERENT_EPOCHS = 4  # each takes memory, so later ones repeat them


@dataclass(frozen=True)
class Plan:
    files: Sequence[Path]
    labels: Path
    psytar: Path | None
    folder: Path
    teacher: str
    teacher_epochs: int
    distilled: int
    student_epochs: int
    finishing_epochs: int

    @property
    def work(self) -> Path:
        return self.folder / "work"


@dataclass(frozen=True)
class _Lessons:
    encoder: Encoder
    labelled: Sequence[Labelled]
    psytar: Sequence[Labelled]

    def inputs(self, review: Review, random: Random) -> Inputs:
        """Callers often know no drug or no condition, so some examples go without."""
        draw = random.random()
        names = review.drug_names if draw > 0.25 else ()
        condition = review.condition if draw > 0.4 or draw < 0.03 else None
        return self.encoder.encode(review.text, subject_of(names, condition))

    def epoch(self, number: int, invented: Sequence[Labelled] = ()) -> list[Example]:
        random, names = Random(number), list(concepts())
        ours = [
            labelled_example(one, self.inputs(one.review, random), names)
            for one in (*self.labelled, *invented)
        ]
        theirs = (one for one in self.psytar if random.random() < 0.5)
        return ours + [psytar_example(one, self.inputs(one.review, random)) for one in theirs]


def train_reader(plan: Plan, progress: Progress) -> ReaderManifest:
    files = [read_corpus([path]) for path in plan.files]
    corpus = {hashed: review for file in reversed(files) for hashed, review in file.items()}
    labelled, validation = (
        read_labels(plan.labels / f"{part}.jsonl", corpus) for part in ("train", "validation")
    )
    if not (labelled and validation):
        raise InvalidInputError("The labels point to no training or no validation review in these files.")
    psytar = read_psytar(plan.psytar, held_out=False) if plan.psytar else []
    plan.work.mkdir(parents=True, exist_ok=True)
    texts, names = training_texts(corpus), list(concepts())

    progress(0, "word vectors")
    words, vectors = _vectors(plan.work / "vectors.npz", list(texts.values()))
    lessons = _Lessons(
        Encoder(words, names), labelled, [one for one in psytar if 3 < len(one.review.text) <= 2000]
    )

    torch.manual_seed(0)
    teacher = Teacher(vectors, len(names), plan.teacher)
    epochs = [lessons.epoch(number) for number in range(plan.teacher_epochs)]
    fit(teacher, epochs, _TEACHER, plan.work / "teacher.safetensors", lambda done: progress(done, "teacher"))

    for one in labelled:
        texts.pop(one.labels.hash, None)
    # Small files hold what the largest lacks, such as recent drugs.
    largest = max(files, key=len)
    unlabelled = most_telling_first(texts, corpus.keys() - largest.keys())[: plan.distilled]
    student = teacher.student()
    distilled = list(_distilled(teacher, unlabelled, lessons, plan.work, progress))

    common = common_effects(labelled)
    nouns = sorted(map(str, common))

    def labels(number: int) -> list[Example]:
        invented = invent(plan.labels / "invented.txt", nouns, _INVENTED_ROUNDS, Random(number))
        return lessons.epoch(
            number, invented + listed(labelled, len(labelled) // _LABELS_PER_LIST, Random(number))
        )

    epochs = [distilled + labels(number) for number in range(plan.student_epochs)]
    fit(student, epochs, _STUDENT, plan.work / "student.safetensors", lambda done: progress(done, "student"))
    # The labels are better than the teacher's answers, so the end is theirs alone.
    different = [labels(plan.student_epochs + number) for number in range(_DIFFERENT_EPOCHS)]
    epochs = list(islice(cycle(different), plan.finishing_epochs))
    fit(student, epochs, _FINISH, plan.work / "finish.safetensors", lambda done: progress(done, "finishing"))

    (plan.folder / "network.onnx").write_bytes(to_graph(student))
    (plan.folder / "words.txt").write_text("\n".join(words) + "\n", "utf-8")
    network = Network(plan.folder, names)
    readings = [network.reading(*one.review) for one in validation]
    thresholds = choose_thresholds(validation, readings, names, common)
    manifest = ReaderManifest(
        concepts=names,
        thresholds=thresholds,
        teacher=plan.teacher,
        labelled_reviews=len(labelled),
        distilled_reviews=len(distilled),
    )
    manifest.save(plan.folder)
    return manifest


def _vectors(path: Path, reviews: Sequence[Review]) -> tuple[list[str], torch.Tensor]:
    if not path.exists():
        words, vectors = learn_vectors(reviews)
        np.savez(partial := path.with_stem("partial"), words=words, vectors=vectors)
        partial.replace(path)
    with np.load(path) as saved:
        return saved["words"].tolist(), torch.from_numpy(saved["vectors"])


def _distilled(
    teacher: Teacher, reviews: Sequence[Review], lessons: _Lessons, work: Path, progress: Progress
) -> Iterator[Example]:
    teacher.to(best_device()).encoder.to(torch.bfloat16).set_attn_implementation("sdpa")
    for start in range(0, len(reviews), _CHUNK):
        progress(start / len(reviews), "teacher's labels")
        chunk, random = reviews[start : start + _CHUNK], Random(start)
        texts, inputs = (
            [review.text for review in chunk],
            [lessons.inputs(review, random) for review in chunk],
        )
        # Named by the texts, so that saved answers are never paired with others.
        if not (path := work / f"answers-{text_hash(''.join(texts))}.safetensors").exists():
            made = answers(teacher, texts, inputs)
            joined = {
                field: np.concatenate([getattr(one, field) for one in made]) for field in Example._fields[2:]
            }
            save_file(joined, partial := path.with_suffix(".partial"))
            partial.replace(path)
        saved = load_file(path)
        cuts = np.cumsum([one.rows.shape[1] for one in inputs[:-1]], dtype=int)
        by_word = (np.split(saved[field], cuts) for field in Example._fields[2:-1])
        yield from map(Example, texts, inputs, *by_word, saved["whole"].reshape(len(chunk), -1))
