"""scikit-learn in a plain FastAPI app, with RxPulse's answer fields. `classifiers.py` starts it."""

import os

import joblib
from fastapi import FastAPI
from pydantic import BaseModel

ASPECTS, LABELS = ("satisfaction", "effectiveness", "ease_of_use"), ("negative", "neutral", "positive")

words, heads = joblib.load(os.environ["PLAIN_APP_MODEL"])
app = FastAPI()


class Text(BaseModel):
    text: str


class Item(Text):
    id: int | str


class Batch(BaseModel):
    items: list[Item]


def answers(texts: list[str]) -> list[dict]:
    rows, results = words.transform(texts), []
    for chances in zip(*(head.predict_proba(rows).tolist() for head in heads), strict=True):
        aspects = {
            aspect: {"label": LABELS[p.index(max(p))], "probabilities": dict(zip(LABELS, p, strict=True))}
            for aspect, p in zip(ASPECTS, chances, strict=True)
        }
        results.append({**aspects["satisfaction"], "aspects": aspects, "model": "plain"})
    return results


@app.post("/v1/classify")
def classify(body: Text):
    return answers([body.text])[0]


@app.post("/v1/batch-score")
def batch_score(body: Batch):
    found = answers([item.text for item in body.items])
    return {"model": "plain", "results": [{"id": i.id, **a} for i, a in zip(body.items, found, strict=True)]}
