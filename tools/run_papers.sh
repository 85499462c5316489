#!/bin/bash
# Makes the runs behind docs/papers/, which have fewer repeats, and in places fewer data sets, than
# configs/papers asks for. Usage: run_papers.sh FOLDER, with propense on the PATH and PROPENSE_DATA set.
set -eu
configs=$(dirname "$0")/../configs/papers
folder=$1

run() {  # EXPERIMENT PART REPEATS [KEY=VALUE...]
  local words=("$configs/$1.yaml" --out "$folder/$1/$2" --quiet --set "experiment.repeats=$3")
  for setting in "${@:4}"; do words+=(--set "experiment.$setting"); done
  propense run "${words[@]}"
}

small="data.2.file=[diabetes.csv, breast_cancer.csv, heart_c.csv, credit_a.csv, vote.csv, wdbc.csv]"
run double_logistic_product 1-small 10 "$small"
run double_logistic_product 2-spambase 1 "data={file: spambase.csv, truth: y}"
run double_logistic_product 3-adult 1 "data={file: adult.csv, truth: y}"
run double_logistic_constant 1-small 2 "$small"
run double_logistic_logistic_bias 1-small 2 "$small"

small="data.0.file=[banknote.csv, bank_marketing.csv, wine.csv, wine_quality.csv, yeast.csv, digits.csv]"
run gerych_arbitrary 1-small 3 "$small"
run gerych_arbitrary 2-large 1 "data.0.file=[htru2.csv, adult.csv, occupancy.csv]"
run gerych_scaled 1-small 3 "$small"

images=data.0.file=office_googlenet.csv
run gerych_real_world 1-text 2 data.0.file=yelp.svm
run gerych_real_world 2-images 2 $images "methods=[lc, pg, cluster, tice, oracle]"
run gerych_real_world 3-images 1 $images "methods={method: sar_em, learner: weighted_risk}"

for experiment in gerych_monotone gerych_poor_posterior why_penalty; do run $experiment whole 10; done
for experiment in why_lc why_lc_posterior why_pg; do run $experiment whole 2; done
