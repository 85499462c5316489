"""Record what the current build promises, in tests/release/N. Usage: freeze_release.py N

Run it with the Python of the tests. Write the folder's C++ files and its components.py by hand
first: they use what the release adds to the interfaces.
"""

from __future__ import annotations

import importlib
import inspect
import json
import math
import os
import pickle
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from freeze_reviews import BUILD, ROOT, propense, write_reviews

OPTIONAL = ["checked", "weight", "stratum", "psu", "home", "note", "income", "grade", "sugar"]
CLASSIFIERS: dict[str, dict[str, int]] = {
    "lightgbm": {"n_estimators": 5},
    "sklearn_logistic_regression": {},
    "sklearn_linear_discriminant": {},
    "sklearn_mlp": {"max_iter": 50},
    "sklearn_decision_tree": {"max_depth": 3},
    "sklearn_random_forest": {"n_estimators": 3},
    "sklearn_extra_trees": {"n_estimators": 3},
    "sklearn_gradient_boosting": {"n_estimators": 5},
    "sklearn_hist_gradient_boosting": {"max_iter": 5},
}
EXPERIMENT = """\
version: 1
experiment:
  data: [{name: artificial, sampler: {use: artif, rows: 200, columns: 3}}]
  labels: [{use: constant, c: [0.4, 0.6]}]
  methods: [naive, joint, {method: nnpu, prevalence: truth}]
  metrics: [accuracy, auc, f1, brier]
  test_fraction: 0.25
  repeats: 2
"""
IN_R = """
library(propense)
train <- read.csv("train.csv", colClasses = c(id = "character"))
fit <- propense(train[c("id", "age", "dose", "region", "s")], label = "s", id = "id")
sheet <- draw(fit, 20)
sheet$verified <- train$y[sheet$row]
fit <- answer(fit, sheet)
waiting <- draw(fit, 5)
saveRDS(list(fit = fit, waiting = waiting), "fit.rds")
write.csv(predict(fit, read.csv("new.csv")), "fit_scores.csv", row.names = FALSE)
"""


def data(keys: str = "") -> str:
    """A pipeline's section, which leaves out the optional columns that `keys` do not name."""
    unused = [name for name in OPTIONAL if not re.search(rf"\b{name}\b", keys)]
    roles = keys or "truth: y"
    unused += [] if "truth" in roles else ["y"]
    return f"data: {{file: ../train.csv, label: s, id: id, {roles}, ignore: [{', '.join(unused)}]}}"


def write_tables(folder: Path) -> None:
    """Every kind of column and every role; and the numbers again as LIBSVM."""
    draw = random.Random(1)
    for name, rows in (("train", 90), ("new", 8)):
        lines, sparse = [",".join(["id,age,dose,seen,region,s,y", *OPTIONAL])], []
        for row in range(rows):
            age, dose, region = draw.gauss(0, 1), draw.gauss(0, 1), draw.randrange(3)
            y = int(draw.random() < 1 / (1 + math.exp(-3 * age - dose)))
            s = int(y and draw.random() < 0.8 - 0.2 * region)
            checked = "" if s or row % 2 else ("no", "yes")[y]
            dose_cell = f"{dose:.2f}" if row % 7 else ""
            seen = f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
            design = f"{1 + row % 3},{row % 2},{row // 10},{row // 2}"
            note = " ".join(draw.sample(["mild", "dry", "sore", "well", "tired" * y or "fit"], 3))
            income = 999_999_999 if row == 5 else round(math.exp(draw.gauss(10, 1)))
            features = f"{age:.2f},{dose_cell},{seen},{'ABC'[region]}"
            grade = f"{age + draw.gauss(0, 1):.1f}" if row % 6 else "Unknown"
            sugar = f"{draw.gauss(5, 1):.1f}" if row % 9 else -9999
            awkward = f"{note},{income},{grade},{sugar}"
            lines.append(f"{row:03},{features},{s},{y},{checked},{design},{awkward}")
            sparse.append(f"{s} 1:{age:.2f} 2:{dose:.2f} {3 + region}:1")
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
        (folder / f"{name}.svm").write_text("\n".join(sparse) + "\n")


def write_embeddings(folder: Path) -> None:
    draw = random.Random(2)
    for name, rows in (("train", 30), ("new", 3)):
        lines = [",".join(["s", *(f"e{j}" for j in range(100))])]
        for row in range(rows):
            cells = [draw.gauss(row % 2 / 3, 1) for _ in range(100)]
            unit = [f"{cell / math.hypot(*cells):.3f}" for cell in cells]
            lines.append(",".join([str(int(row % 4 == 1)), *unit]))
        (folder / f"{name}.embeddings.csv").write_text("\n".join(lines) + "\n")


def pipelines(catalogue: dict[str, Any]) -> dict[str, str]:
    """One for each preset, posterior and generator, and for each other kind of stored state."""
    usual = data()
    found = {
        preset["name"]: f"{usual}\nmethod: {preset['name']}" for preset in catalogue["methods"]
    }
    for component in catalogue["components"]:
        name = component["name"]
        if component["kind"] == "posterior":
            found[name] = f"{usual}\nlearner: {{use: naive, model: {name}}}"
        elif component["kind"] == "labeler":
            unlabeled = usual.replace("label: s, ", "").replace("ignore: [", "ignore: [s, ")
            found[name] = f"{unlabeled}\nlabels: {name}\nmethod: naive"
        elif component["kind"] == "corrector":
            keys = data("verified: checked, text: note")
            found[name] = f"{keys}\nmethod: joint\nreview: {{corrector: {name}}}"
    studies = {
        "verified": "verified: checked",
        "known": "known: checked",
        "survey": "weight: weight, strata: stratum, cluster: psu, by: region",
        "grouped": "group: home",
        "case_control": "design: case-control",
        "prevalence": "prevalence: [0.4, 0.5]",
        "text": "text: note",
        "wild": "numeric: income",
        "words": "by: grade",
        "codes": "by: sugar",
        "unscaled": "scale: none",
    }
    roles = data("class_features: [age, dose], propensity_features: [region]")
    return found | {
        **{name: f"{data(keys)}\nmethod: joint" for name, keys in studies.items()},
        "inducing": f"{usual}\nlearner: {{use: naive, model: {{use: gp, inducing: 9}}}}",
        "select_learner": f"{usual}\npropensity: joint\nlearner: select_learner",
        "roles": f"{roles}\nmethod: sar_em",
        "sparse": "data: {file: ../train.svm, label: s}\nmethod: naive",
        "embeddings": "data: {file: ../train.embeddings.csv, label: s}\nmethod: naive",
    }


def write_models(folder: Path, catalogue: dict[str, Any]) -> None:
    for name, text in pipelines(catalogue).items():
        pipeline = folder / "pipelines" / f"{name}.yaml"
        pipeline.write_text(f"version: 1\nreport: false\n{text}\n")
        model = folder / "models" / f"{name}.propense"
        with tempfile.TemporaryDirectory() as out:
            propense("run", pipeline, "--out", out, "--quiet")
            shutil.copy(Path(out) / "model.propense", model)
            # The resolved form spells out every parameter of the release.
            resolved = (Path(out) / "pipeline.yaml").read_text()
        pipeline.write_text(resolved.replace(f"{pipeline.parent}/", ""))
        for part, rows in (("predictions", "new"), ("training_scores", "train")):
            ending = {"sparse": "svm", "embeddings": "embeddings.csv"}.get(name, "csv")
            table = folder / f"{rows}.{ending}"
            (folder / part / f"{name}.csv").write_text(propense("predict", model, table))


def write_python(folder: Path) -> None:
    """Pickles and models with their scores, and the signature of all that the package exports."""
    import pandas as pd
    import propense as package
    from sklearn.linear_model import LogisticRegression

    train, new = (pd.read_csv(folder / f"{name}.csv") for name in ("train", "new"))
    columns = ["age", "dose", "region"]
    rows = pd.concat([train, new])[columns]
    children = {"propensity.classifier": LogisticRegression()}
    for name, model in (
        ("estimator", package.PUClassifier(random_state=3)),
        ("estimator_with_child", package.PUClassifier("sar_em", settings=children, random_state=3)),
    ):
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model.fit(train[columns], train.s)))
        scores = {
            "p_positive": model.predict_proba(rows)[:, 1],
            "propensity": model.predict_propensity(rows),
            "p_hidden": model.predict_hidden(rows),
        }
        pd.DataFrame(scores).to_csv(folder / f"{name}_scores.csv", index=False)

    own = importlib.import_module("components").MeanScore
    stages: dict[str, Any] = {"own": {"propensity": own, "learner": "weighted_risk"}}
    for name, small in CLASSIFIERS.items():
        stages[name] = {"learner": {"use": "naive", "model": {"use": name, **small}}}
    for name, pipeline in stages.items():
        model = package.PUClassifier(pipeline=pipeline).fit(train[columns], train.s)
        model.save(folder / "python_models" / f"{name}.propense")
        kept = pd.DataFrame({"p_positive": model.predict_proba(rows)[:, 1]})
        kept.to_csv(folder / "python_models" / f"{name}_scores.csv", index=False)

    # Plain arrays, since a frame's own pickle is pandas' promise to keep.
    review = package.Review(package.PUClassifier(), train[columns[:2]].values, train.s.values)
    sheet = review.draw(20)
    review.answer({"row": sheet["row"], "verified": train.y.values[sheet["row"]]})
    (folder / "review.pickle").write_bytes(pickle.dumps(review))
    pd.DataFrame({"p_hidden": review.p_hidden}).to_csv(folder / "review_scores.csv", index=False)

    exported = {name: getattr(package, name) for name in package.__all__}
    for name, owner in list(exported.items()):
        if inspect.isclass(owner):
            public = [key for key in vars(owner) if not key.startswith(("_", "set_"))]
            exported |= {f"{name}.{key}": getattr(owner, key) for key in public}
    signatures = {name: parameters_of(item) for name, item in exported.items()}
    (folder / "python.json").write_text(json.dumps(signatures, indent=0) + "\n")


def parameters_of(item: Any) -> list[str]:
    """Those that can only be given by name start with a star."""
    try:
        parameters = inspect.signature(item).parameters.values()
    except (TypeError, ValueError):
        return []
    return ["*" * (each.kind is each.KEYWORD_ONLY) + each.name for each in parameters]


def commands(words: tuple[str, ...] = ()) -> list[str]:
    """A line for each command: its words, a colon, and its flags."""
    page = propense(*words, "--help")
    below = re.findall(r"^  ([a-z]+)  ", page.partition("Subcommands:")[2], re.MULTILINE)
    flags = re.findall(r"^  (--[a-z-]+)", page, re.MULTILINE)
    deeper = [line for word in below for line in commands((*words, word))]
    return [f"{' '.join(words)}: {' '.join(flags)}", *deeper]


def write_all(folder: Path) -> None:
    for part in ("pipelines", "models", "predictions", "training_scores", "python_models"):
        (folder / part).mkdir(parents=True)
    write_tables(folder)
    write_embeddings(folder)
    write_models(folder, json.loads(propense("plugins", "list", "--json")))
    write_reviews(folder, unused=["y", *OPTIONAL])
    write_python(folder)
    with_package = os.environ | {"R_LIBS": str(BUILD / "r")}
    subprocess.run(["Rscript", "-e", IN_R], cwd=folder, env=with_package, check=True)
    (folder / "commands.txt").write_text("\n".join(commands()) + "\n")

    (folder / "experiment.yaml").write_text(EXPERIMENT)
    with tempfile.TemporaryDirectory() as out:
        propense("run", folder / "experiment.yaml", "--out", out, "--quiet")
        pages = shutil.ignore_patterns("*.html", "*.md", "*.tex", "*.yaml")
        shutil.copytree(out, folder / "experiment", ignore=pages)


if __name__ == "__main__":
    release = ROOT / "tests" / "release" / str(int(sys.argv[1]))
    if (release / "models").exists():
        sys.exit(f"{release} is frozen")
    sys.path[:0] = [str(BUILD / "python"), str(release)]
    with tempfile.TemporaryDirectory() as scratch:  # so that a failure leaves nothing
        write_all(Path(scratch))
        shutil.copytree(scratch, release, dirs_exist_ok=True, copy_function=shutil.copyfile)
