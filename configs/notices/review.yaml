# Of draws, sheets and answers. general.yaml explains the form.
refitted: the table has changed, so the method was fitted again; every answer still counts
round_waits: round {round} still waits for {answers} of its answers; those rows are not drawn again
few_rows_left: only {rows} rows are left to verify
few_rows_needed: the round has only {rows} rows, since those should be enough to show the recall
no_rows_left: no rows remain to be drawn, since every one is labeled, checked or on a sheet already
unanswered: >-
  {rows} of the drawn rows were passed over or are unsure, so the interval runs from all of them no to
  all of them yes; write yes or no for each to narrow it
answer_changed: the answer for {row} changed from {before} to {now}
answers_erased: >-
  {sheet}: {answers} of the answers that it once held are gone from it, and still counted; write unsure
  to withdraw one
renamed_column: "{sheet}: has no column {column}, so {found} was read in its place"
sheet_not_read: >-
  {file}: is not read; if it holds answers, keep its column 'key' and save it as .xlsx or CSV
label_overrules: >-
  {rows} of the rows that a check called no are labeled; the label wins, and each counts as positive
rows_gone: "{rows} of the checked rows are no longer in the table; the ledger keeps their answers"
no_random_sample: >-
  the verified rows are too few, all positive, or score unlike the other unlabeled rows, so they are no
  random sample; they count only for themselves, as with `data.known`. To measure the rest, let a review
  draw rows
reach_unknown: >-
  the chances on a sheet show that it was drawn from about {drawn_from:.0f} rows, and nothing tells which
  of today's {rows:.0f} those are; its answers count only for themselves, as with `data.known`
nothing_verified: no unlabeled row is verified as yes or no, so nothing is corrected
checks_overrule: the verified rows overrule the given prevalence or label frequency
twin_sheet: "{twin}: holds answers too, and is read only if it is named in place of {sheet}"
no_answers_left: no answered row is left to look at again
budget_too_small: no row was drawn, since the budget is less than some rows cost; give a larger one
