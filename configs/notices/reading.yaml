# How a table was read. general.yaml explains the notation.

# The file
reader: "{text}"
other_sheets: "the sheet {sheet} was read, and not {others}; `data.sheet` chooses one"
other_sheets_of_positives: >-
  the sheet {sheet} was read, and not {others}; `data.positives_sheet` chooses one
guessed_encoding: >-
  the file is not UTF-8, and was read as {encoding}; if its letters look wrong, give `data.encoding`
lines_above_header: >-
  line {line} was taken as the header, and the text above it skipped; `data.skip` gives the number of
  lines above the header
numbers_in_header: >-
  the header on line {line} holds numbers; if it is a row of data, give `data.header=false`
rows_below_header: >-
  {rows} below the header, from line {line}, looked like more header and not like data;
  `data.header_rows={header_rows}` confirms that, and `data.header_rows=1` reads on from the names
repeated_names: "some columns have the name of an earlier one, and are numbered, as in {names}"
quotes_as_text: >-
  quotes were read as part of the text, since they do not enclose cells; `data.quote=none` confirms
  that, and `data.quote=double` undoes it
quote_over_rows: >-
  a quoted cell on line {line} goes on over lines that look like whole rows; if the quote is part of
  the text, give `data.quote=none`, and if not, `data.quote={quoting}`
empty_rows: >-
  rows whose cells are all empty were skipped, the first on line {line}, and are not numbered; write
  NA in one cell to keep such a row
notes_below_table: "the text from line {line} on was skipped, as notes below the table ({rows})"
totals_row: >-
  line {line} starts with {word}, and was skipped with any below it, as totals; `data.totals=drop`
  confirms that, and `data.totals=keep` reads it as data
label_weights: >-
  the first entry of each line was read as label:weight; a file to be scored needs
  `data.label_weights=true` for that

# Cells
bounds: "column {column}: cells such as {cell} were read as that bound"
failed_formulas: "column {column}: cells such as {cell} were read as missing"
dashes: >-
  column {column}: cells such as '-' were read as missing; Excel's Accounting style writes 0 so, and
  its General style does not; `data.missing=-` confirms it
padded_numbers: >-
  column {column}: cells such as {cell} were read as numbers; if they are codes, name the column in
  `data.categorical`, and if not, in `data.numeric`
padded_codes: >-
  column {column}: cells such as {cell} are padded with zeros, and were read as codes; name the column
  in `data.numeric` if they are numbers, or in `data.categorical` if they are categories
long_codes: >-
  column {column}: cells such as {cell} have too many digits to be told apart as numbers, and were read
  as codes; name the column in `data.numeric` if they are numbers, or in `data.categorical` if they are
  categories
short_years: >-
  column {column}: cells such as {cell} were read as dates from {first} to {last}; `data.first_year`
  sets the first of those years
date_order_of_training: "column {column}: dates were read with `data.date_order={order}`, as in training"
numbers_among_words: >-
  column {column}: it mixes many numbers or dates with many words, and was read as text;
  `data.numeric` shows the first such word
words_among_numbers: >-
  {columns}: words such as {cell} stand among the numbers or dates, and each is a level of its own
  beside them; name those that mean no value in `data.missing`
numbers_as_text: >-
  column {column}: the file stores its numbers as text, so they were read as codes; name the column in
  `data.numeric` if they are amounts
own_decimal_mark: >-
  column {column}: cells such as {cell} were read with a decimal comma, unlike other columns; if they are
  lists or codes, name the column in `data.categorical`
merged_levels: >-
  column {column}: {one} and {other} were read as one category; `data.match_case=true` keeps them apart
similar_levels: >-
  column {column}: {one} and {other} were read as two categories; correct one if they are the same
digits_as_levels: >-
  column {column}: values such as {cell} are not numbers or known dates, and were read as {levels}
  categories
code_for_no_data: >-
  column {column}: {value}, in {rows}, was read as a code for no data; `data.missing={value}` confirms
  that, and naming the column in `data.keep` reads it as a number

# Columns
left_out: "column {column} was left out: {reason}"
left_out_numbers: >-
  column {column} was left out: {reason} (name it in `data.id` or `data.ignore`, or in `data.numeric`
  to use it)
left_out_words: >-
  column {column} was left out: {reason} (name it in `data.id` or `data.ignore`, or in `data.text` or
  `data.categorical` to use it)
unnamed_feature: "a column without a name is used as the feature {column}"
follows_label: >-
  column {column} was left out: it follows from being labeled, so it would hide the other positives
  (name it in `data.ignore`, or in `data.keep` to use it)
follows_review: >-
  column {column} was left out: it marks the rows that were checked, so it would spoil the count
  (name it in `data.ignore`, or in `data.keep` to use it)
still_left_out: >-
  column {column} stays left out, as the fit found that it marks labeled or checked rows
new_since_fit: column {column} came after the fit, and is not used; fit again to use it
survey_column: >-
  column {column} was taken for the survey's {role}; if it is a feature, name it in `data.keep`
named_like_weight: >-
  column {column} is used as a feature, since nothing else shows a survey; if it is a survey's weight,
  give it in `data.weight`, and if not, name it in `data.keep`
label_of_case: >-
  each case has its label on one row, so {rows} with a blank took the label of a labeled case;
  `data.label_per=case` confirms that, and `data.label_per=row` reads them as unlabeled
two_unlabeled_marks: >-
  column {column} has two marks for a row that is not labeled ({one}, and {other}), and both are read
  as unlabeled; if one means that the row is known to be negative, give those rows in `data.known`
negative_label: >-
  column {column}: 'negative' is read as unlabeled; if those rows are known to be negative, give them
  in `data.known`
positives_apart: >-
  no id of the positives is in column {column} of the table, so they were added to it as a separate
  sample; `data.design=case-control` confirms that
repeated_ids: >-
  column {column}: {rows} had the id of an earlier row, such as {cell}; rows that share an id are taken
  for one case, as with `data.group`

# Against the training table
new_missing: "column {column}: {rows} had a missing value, which no training row had; {filler} was used"
new_category: >-
  column {column}: {rows} had a new category, such as {cell}; it counts as none of the known ones
new_word: >-
  column {column}: {rows} had no number, but a new word such as {cell}, which was read as missing
far_outside: >-
  column {column}: {rows} had a value far outside the range of training, so their scores are
  extrapolations; check the units, and any code for a missing value
other_unit: "column {column} has {unit}, and in training had {trained}; check that the scale is the same"
other_unit_percent: >-
  column {column} has {unit}, and in training had {trained}; check that the scale is the same (12% is
  read as 0.12)
entries_beyond: "{values} past the {columns} of training had no effect"
