"""The figures as printed, in percent.

Paper 1: "Analysis of Inter-Domain and Cross-Domain Drug Review Polarity Classification".
Paper 2: a comparison of classical and recurrent models on the UCI Drugs.com reviews.
"""

Figures = tuple[float, float, float]  # precision, recall and F1 of the positive class

SETS = ("common", "cancer", "depression", "diabetes", "hypertension")


def _by_set(*figures: Figures) -> dict[str, Figures]:
    return dict(zip(SETS[-len(figures) :], figures, strict=True))


# fmt: off
# Tables 2 to 5.
EFFECTIVENESS = {
    "naive-bayes": _by_set(
        (80.15, 84.87, 82.36), (80.13, 89.90, 84.63), (81.80, 91.37, 86.26), (77.16, 80.51, 77.70),
        (76.11, 84.41, 80.02)),
    "svm": _by_set(
        (80.78, 89.77, 85.02), (80.21, 92.04, 85.68), (83.37, 91.20, 87.10), (78.14, 82.67, 79.82),
        (76.66, 86.16, 81.12)),
    "random-forest": _by_set(
        (76.76, 93.31, 84.22), (76.33, 94.39, 84.38), (78.24, 95.48, 86.00), (73.71, 85.37, 78.64),
        (73.59, 87.96, 80.12)),
    "cnn": _by_set(
        (83.80, 85.73, 84.74), (80.71, 84.29, 82.43), (84.18, 86.25, 85.20), (76.79, 81.40, 78.96),
        (77.65, 79.11, 78.33)),
}
# Table 6.
SVM_SATISFACTION = _by_set(
    (79.67, 82.20, 80.86), (77.01, 77.24, 77.06), (82.15, 84.80, 83.41), (78.90, 78.76, 78.43),
    (78.21, 71.91, 74.82))
# Tables 7 and 8, which have no row for Common.
CROSS_DOMAIN = {
    "naive-bayes": _by_set(
        (80.04, 83.20, 81.59), (94.09, 80.08, 86.52), (84.50, 76.67, 80.39), (73.57, 79.82, 76.57)),
    "svm": _by_set(
        (88.37, 80.69, 84.35), (91.89, 82.52, 86.95), (91.10, 74.48, 81.72), (79.19, 78.94, 79.19)),
    "random-forest": _by_set(
        (92.57, 77.59, 84.42), (95.98, 77.12, 85.52), (93.65, 70.17, 80.23), (88.83, 73.66, 80.54)),
    "cnn": _by_set(
        (71.47, 72.90, 72.18), (69.73, 75.12, 72.32), (63.51, 72.14, 67.55), (65.75, 68.90, 67.29)),
}
# Table 9.
INFORMATIVE_WORDS = {
    "common": "saver lawyer marketing lifesaver enabled downside godsend downfall stevens steven",
    "cancer": "amgen admitted ruined saved ruin vaccination fda label wonders wonderful",
    "depression": "overdose saver downside saved psychosis garbage poison daze lifesaver godsend",
    "diabetes": "please kill broke food spasms migraine failure fever swelled list",
    "hypertension": "controls mistake wonderful pleased kill satisfied sign internal fever americans",
}
# Paper 2's Tables 2 and 3: accuracy, precision, recall and F1.
PAPER_2 = {
    "random-forest-counts": (96.65, 96.60, 96.13, 96.42),
    "logistic-regression-counts": (96.04, 96.94, 95.54, 96.24),
    "passive-aggressive-counts": (95.57, 94.56, 95.51, 95.48),
    "svm-counts": (95.33, 94.46, 95.61, 95.52),
    "sgd-counts": (95.27, 94.86, 95.41, 95.37),
    "random-forest-tfidf": (93.29, 92.39, 94.59, 93.69),
    "svm-tfidf": (90.65, 89.99, 90.11, 89.77),
    "passive-aggressive-tfidf": (90.39, 90.00, 90.90, 90.41),
    "logistic-regression-tfidf": (89.62, 89.81, 86.99, 89.63),
    "sgd-tfidf": (86.01, 87.02, 85.82, 86.54),
    "bilstm-pretrained": (97.40, 97.01, 97.68, 97.42),
    "lstm-pretrained": (97.20, 97.08, 95.66, 97.34),
    "gru-pretrained": (95.28, 95.46, 95.51, 95.48),
    "bigru-pretrained": (95.21, 94.82, 95.32, 95.26),
    "bigru": (95.09, 95.09, 94.09, 94.59),
    "bilstm": (92.30, 92.30, 82.94, 87.37),
    "gru": (92.21, 92.21, 82.95, 87.34),
    "lstm": (91.20, 91.20, 80.18, 85.34),
}
# fmt: on
PAPER_2_CLASS_SIZES = {"negative": 100_071, "neutral": 9_559, "positive": 105_433}
