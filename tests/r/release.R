# release.R SOURCES opens the fits that each release stored with saveRDS().
library(testthat)
library(propense)
local_edition(3)
files <- Sys.glob(file.path(commandArgs(TRUE)[[1]], "tests/release/*/fit.rds"))

test_that("a released fit has its scores and its answers, and goes on", {
  expect_gt(length(files), 0)
  for (file in files) {
    beside <- function(name) read.csv(file.path(dirname(file), name))
    stored <- readRDS(file)
    scores <- beside("fit_scores.csv")
    expect_equal(predict(stored$fit, beside("new.csv"))[names(scores)], scores, tolerance = 1e-7)
    expect_equal(sum(!is.na(export(stored$fit)$answer)), 20)
    stored$waiting$verified <- "no"
    expect_equal(summary(answer(stored$fit, stored$waiting))$review$checked, 25)
  }
})
