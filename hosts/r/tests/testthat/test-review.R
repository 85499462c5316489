test_that("a review outlives saveRDS, and an answer leaves the earlier fit alone", {
  at <- scratch()
  fit <- quick_people(by = "insured")
  sheet <- draw(fit, 200)
  expect_named(sheet, c("id", "verified", "note", "reviewer", "key", "row", features, "diagnosed"))
  expect_equal(sheet[features], people[sheet$row, features], ignore_attr = TRUE)
  sheet$verified <- people$chart[sheet$row] == 1
  write.csv(sheet[200:1, ], at("sheet.csv"), row.names = FALSE, na = "")
  saveRDS(fit, at("fit.rds"))
  later <- answer(readRDS(at("fit.rds")), at("sheet.csv"))
  now <- answer(fit, sheet[c("id", "verified")])
  expect_equal(export(later), export(now))
  expect_equal(summary(now)$review$found, sum(sheet$verified))
  expect_null(summary(fit)$verified)
  expect_warning(unchecked <- export(fit), class = "propense_export_unchecked")
  expect_true(all(is.na(unchecked$corrected)))

  saveRDS(later, at("fit.rds"))
  script <- "fit <- readRDS(commandArgs(TRUE)); library(propense)
    cat(mean(export(fit)$corrected), predict(fit, export(fit)[1, ], 'hidden'))"
  printed <- system2(file.path(R.home("bin"), "Rscript"), shQuote(c("-e", script, at("fit.rds"))),
                     stdout = TRUE, env = "R_TESTS=")
  expected <- c(summary(now)$prevalence$estimate, predict(now, people[1, ], "hidden"))
  expect_equal(scan(text = printed, quiet = TRUE), expected, tolerance = 1e-6)
  forked <- parallel::mclapply(1:2, function(k) export(now), mc.cores = 2)
  expect_equal(forked[[2]], export(now))
})

test_that("a fit in a folder keeps its answers there", {
  at <- scratch()
  fit <- checked(quick_people(folder = at("study")), 100)
  saved <- jsonlite::read_json(at("study", "summary.json"))
  expect_equal(saved$prevalence$estimate, summary(fit)$prevalence$estimate)
  again <- checked(quick_people(folder = at("study")), 50)
  expect_equal(summary(again)$review$checked, 150)
  expect_equal(summary(answer(fit))$review$checked, 150)
  expect_error(open_study(at("study")), "program's memory: save it, and give it in `file`")
  write.csv(people, at("t.csv"), row.names = FALSE)
  expect_equal(summary(open_study(at("study"), file = at("t.csv")))$review$checked, 150)
})

test_that("answers follow their rows through an update", {
  fit <- checked(quick(people[1:700, ], id = "id", ignore = "chart"))
  before <- export(fit)
  fit <- update(fit, people[900:1, ], by = "sex")
  expect_warning(after <- export(fit), class = "propense_export_unreached")
  expect_identical(after$answer[900:201], before$answer)
  expect_identical(which(is.na(after$corrected)), 1:200)
  expect_identical(summary(fit)$groups$column[[1]], "sex")
  expect_error(update(quick(people[features], people$diagnosed), people[features]), "give it again")
})

test_that("an export keeps factors, drops what is missing or private, and tames formulas", {
  at <- scratch()
  rows <- transform(people, answer = "=1+1", bmi = replace(bmi, 1:5, -99))
  fit <- checked(quick(rows, id = "id", ignore = "chart", show = "answer", missing = -99))
  exported <- export(fit)
  expect_named(exported, c("id", features, "diagnosed", "answer_in_table", "labeled", "answer",
                           "corrected"))
  expect_identical(exported$insured, people$insured)
  expect_identical(which(is.na(exported$bmi)), 1:5)
  written <- read.csv(export(fit, at("e.csv")))
  expect_equal(written$corrected, exported$corrected)
  expect_identical(written$answer_in_table[[1]], "'=1+1")
})

test_that("a sheet leaves out an ignored matrix, and no column that is only named alike", {
  rows <- people
  rows[["age[old]"]] <- rows$age - 1
  rows[["pair[x]"]] <- cbind(rows$age, rows$bmi)
  ignored <- c("chart", "age[old]", "pair[x][0]", "pair[x][1]")
  sheet <- draw(quick(rows, id = "id", ignore = ignored), 5)
  expect_identical(intersect(names(rows), names(sheet)), c("id", features, "diagnosed"))
})

test_that("estimates and errors are those of survey::twophase on a plain second phase", {
  set.seed(3)
  rows <- example_survey(4000)[c("sex", "chart", "diagnosed")]
  is_drawn <- seq_len(4000) %in% sample(which(rows$diagnosed == 0), 600)
  rows$checked <- ifelse(is_drawn, rows$chart, NA)
  rows$noise <- rnorm(4000)
  ours <- survey::svymean(~corrected, export_design(quick(rows[-2], verified = "checked")))
  rows$is_known <- is_drawn | rows$diagnosed == 1
  theirs <- survey::svymean(~chart, survey::twophase(
    list(~1, ~1), list(NULL, ~diagnosed), subset = ~is_known, data = rows, method = "approx"
  ))
  expect_equal(coef(ours)[[1]], coef(theirs)[[1]], tolerance = 0.02)
  expect_equal(survey::SE(ours)[[1]], survey::SE(theirs)[[1]], tolerance = 0.05)
})

test_that("the family for corrected classes is the usual one on true classes", {
  design <- survey::svydesign(~1, weights = ~weight, data = survey_rows)
  usual <- list(logit = quasibinomial(), log = quasipoisson())
  for (link in names(usual)) {
    ours <- survey::svyglm(chart ~ age + insured, design, family = corrected_family(link))
    theirs <- survey::svyglm(chart ~ age + insured, design, family = usual[[link]])
    expect_equal(coef(summary(ours))[, 1:2], coef(summary(theirs))[, 1:2], tolerance = 1e-4)
  }
})

test_that("a fit prints, plots and writes its report", {
  at <- scratch()
  fit <- checked(propense(people, "diagnosed", id = "id", ignore = "chart", method = "plateau",
                          analysis = list(assumptions = list()), by = ~ sex + insured))
  expect_output(print(fit), 'insured=no: .*prevalence.*`goal = "find"`')
  expect_output(print(summary(fit)), "References: [1]", fixed = TRUE)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(fit, ~insured, main = "Mine")$group, c("no", "yes"))
  expect_equal(colSums(plot(fit, which = "scores")), c(labeled = 1, unlabeled = 1))
  expect_error(plot(fit, "height"), class = "propense_input_error")
  expect_match(readLines(write_report(fit, at("r.html"))), "rests on 150 checked", all = FALSE)
  expect_match(predict(fit, reasons = 1)$reason_1, "looks positive", all = FALSE)
})
