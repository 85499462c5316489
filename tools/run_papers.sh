#!/bin/bash
# Runs configs/papers as docs/papers.md reports it: on all rows, but with fewer repeats where one is
# slow. Usage: run_papers.sh FOLDER [EXPERIMENT...], with propense on the PATH and PROPENSE_DATA set.
set -eu
configs=$(dirname "$0")/../configs/papers
folder=$1
shift
wanted=" $* "

run() {  # EXPERIMENT PART [KEY=VALUE...]
  [[ $wanted == "  " || $wanted == *" $1 "* ]] || return 0
  local words=("$configs/$1.yaml" --out "$folder/$1/$2" --threads "${THREADS:-1}" --quiet)
  for setting in "${@:3}"; do words+=(--set "experiment.$setting"); done
  propense run "${words[@]}"
}

small="data.2.file=[diabetes.csv, breast_cancer.csv, heart_c.csv, credit_a.csv, vote.csv, wdbc.csv]"
for scenario in product constant logistic_bias; do
  if [[ $scenario == product ]]; then spambase=10 adult=3; else spambase=1 adult=1; fi
  run "double_logistic_$scenario" 1-small "$small"
  run "double_logistic_$scenario" 2-spambase "data={file: spambase.csv, truth: y}" repeats=$spambase
  run "double_logistic_$scenario" 3-adult "data={file: adult.csv, truth: y}" repeats=$adult
done

for labels in arbitrary scaled; do
  run "gerych_$labels" 1-small \
    "data.0.file=[banknote.csv, bank_marketing.csv, wine.csv, wine_quality.csv, yeast.csv, digits.csv]"
  run "gerych_$labels" 2-large "data.0.file=[htru2.csv, adult.csv, occupancy.csv]" repeats=2
done

run gerych_real_world 1-text data.0.file=yelp.svm
run gerych_real_world 2-images data.0.file=office_googlenet.csv "methods=[lc, pg, cluster, tice, oracle]"
run gerych_real_world 3-images data.0.file=office_googlenet.csv repeats=1 \
  "methods={method: sar_em, learner: weighted_risk}"

for experiment in gerych_monotone gerych_poor_posterior why_penalty why_lc why_lc_posterior why_pg; do
  run $experiment whole
done
