"""Measures fits to repeated cases, surveys and separate positives.

Needs the Python package, PROPENSE_DATA, and the folder `natural` beside it.
"""

import copy

import numpy as np
import pandas as pd
from natural import DATA, covers, features, main, read, show
from propense import PUClassifier, Review
from sklearn.metrics import roc_auc_score

SETS = ["adult", "banknote", "breast_cancer", "credit_a", "diabetes", "htru2", "spambase", "wdbc"]
SPECIES = ["awt06", "awt06_tg", "nsw14", "nsw14_tg", "swi06", "swi06_tg"]


def copies(repeats: int) -> None:
    """How far the prevalence moves when each of 600 cases is listed several times."""
    rows = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(600, 4))
        y = 2 * x[:, 0] + x[:, 1] + rng.logistic(size=len(x)) > 1.2
        s = y & (rng.random(len(x)) < 0.5)
        once = PUClassifier().fit(x, s).prevalence_
        for times in (2, 5, 10):
            case = rng.permutation(np.repeat(np.arange(len(x)), times))
            noisy = x[case] + rng.normal(0, 0.1, (len(case), 4))
            moved = {
                "copies": PUClassifier().fit(x[case], s[case]),
                "grouped": PUClassifier().fit(x[case], s[case], group=case),
                "noisy_grouped": PUClassifier().fit(noisy, s[case], group=case),
            }
            figures = {key: abs(model.prevalence_ - once) for key, model in moved.items()}
            rows.append({"problem": times, **figures, "largest": max(figures.values())})
    show(rows)
    print("largest of all", round(max(row["largest"] for row in rows), 3))


def survey(repeats: int) -> None:
    rows = []
    for name in ("nhanes_hypertension", "nhanes_anaemia"):
        table = read(name)
        design = {"weight": table.survey_weight, "strata": table.stratum, "cluster": table.psu}
        first = Review(PUClassifier(), features(table), table.s, **design)
        truth = np.average(table.y, weights=table.survey_weight)
        for seed in range(repeats):
            review = copy.copy(first)
            sheet = review.draw(300, seed=seed)
            review.answer(sheet.assign(verified=table.y[sheet.index]))
            prevalence = review.summary["prevalence"]
            held = covers(prevalence["interval"], truth)
            error = abs(prevalence["estimate"] - truth)
            rows.append({"problem": name, "coverage": held, "error": error})
    show(rows)


def case_control(repeats: int) -> None:
    """Up to 2,000 rows are the sample of everyone, and the positives come from the other rows."""
    rows = []
    for name in SETS:
        table = pd.read_csv(DATA / f"{name}.csv")
        for seed in range(repeats):
            shuffled = table.sample(frac=1, random_state=seed)
            size = min(2000, len(table) // 2)
            everyone, rest = shuffled[:size], shuffled[size:]
            many = features(rest[rest.y == 1][:2000])
            few, some, all_of_them = (
                PUClassifier().fit(features(everyone), positives=many[:count]).prevalence_
                for count in (len(many) // 10, 200, len(many))
            )
            error, moved = abs(some - everyone.y.mean()), abs(all_of_them - few)
            rows.append({"problem": name, "positives": len(many), "error": error, "moved": moved})
    show(rows)


def species(_: int) -> None:
    """The given prevalence is that of the test sites, or a half."""
    rows = []
    for name in SPECIES:
        table, test = read(f"species_{name}"), read(f"species_{name.removesuffix('_tg')}.test")
        figures = {"problem": name}
        for key, prevalence in {"none": None, "true": test.y.mean(), "half": 0.5}.items():
            model = PUClassifier(design="case-control", prevalence=prevalence)
            scores = model.fit(features(table), table.s).predict_proba(features(test))
            figures[key] = roc_auc_score(test.y, scores[:, 1])
        rows.append(figures)
    show(rows)


if __name__ == "__main__":
    parts = {"copies": copies, "survey": survey, "case_control": case_control, "species": species}
    main(__doc__, parts)
