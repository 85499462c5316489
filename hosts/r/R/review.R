# Draws, answers, and the table that they give.

# The columns of `own` that may be shown, after those of `added`, which keep their names.
beside <- function(added, own, withheld) {
  # A column that is a matrix is known to the library by its parts, such as "a[0]".
  parts <- setdiff(tolower(withheld), tolower(names(own)))
  is_withheld <- function(name) {
    name %in% tolower(withheld) || any(startsWith(parts, paste0(name, "[")))
  }
  own <- own[!vapply(tolower(names(own)), is_withheld, NA)]
  for (j in which(names(own) %in% names(added))) {
    name <- names(own)[[j]]
    while (name %in% c(names(added), names(own))) name <- paste0(name, "_in_table")
    names(own)[[j]] <- name
  }
  cbind(added, own)
}

# A sheet starts with the id, or else with the row's number.
sheet_of <- function(inputs, drawn) {
  picks <- columns_of(drawn, c("row", "key"))
  rows <- as.integer(picks$row + 1)
  own <- if (is.data.frame(inputs$data)) inputs$data else list2DF(nrow = nrow(inputs$data))
  own <- own[rows, , drop = FALSE]
  withheld <- as.character(json_of(drawn)$withheld)
  blank <- rep(NA_character_, length(rows))
  sheet <- data.frame(row = rows, verified = blank, note = blank, reviewer = blank, key = picks$key)
  id <- setdiff(intersect(inputs$settings[["id"]], names(own)), c(withheld, names(sheet)))
  first <- if (is.null(inputs$roles$id)) own[id] else list(id = inputs$roles$id[rows])
  if (length(first) > 0) sheet <- cbind(first, sheet[-1], sheet[1])
  `row.names<-`(beside(sheet, own, c(withheld, id)), NULL)
}

draw <- function(fit, rows = NULL, goal = NULL, recall = NULL, seed = NULL, budget = NULL,
                 second_look = NULL) {
  request <- settings_of(list(
    rows = rows, goal = goal, recall = recall, seed = seed, budget = budget,
    second_look = second_look
  ))
  with_study(fit, changes = TRUE, function(study) {
    lib("study_draw", study, request)
    summary <- summary_of(study, fit$folder)
    keep_ledger(fit, study)
    sheet <- if (!is.null(fit$inputs$data)) {
      sheet_of(fit$inputs, lib("study_drawn", study))
    } else if (length(summary$sheets) > 0) {
      read_sheet(utils::tail(summary$sheets, 1))
    } else {
      data.frame(row = integer(), verified = character(), key = character())
    }
    fit$state$keys <- c(stats::setNames(sheet$key, sheet[[1]]), fit$state$keys)
    fit$state$first_column <- names(sheet)[[1]]
    notify_all(summary$notices, fit$summary$notices)
    sheet
  })
}

read_sheet <- function(file) {
  utils::read.csv(file, check.names = FALSE, colClasses = "character", na.strings = "",
                  encoding = "UTF-8")
}

keys_of_sheet <- function(fit, sheet) {
  first <- fit$state$first_column %||% "row"
  if (!first %in% names(sheet)) raise(sprintf("the sheet needs its column 'key' or '%s'", first))
  keys <- unname(c(character(), fit$state$keys)[as.character(sheet[[first]])])
  undrawn <- which(is.na(keys) & !is.na(sheet$verified) & nzchar(as.character(sheet$verified)))
  if (length(undrawn) > 0) {
    raise(sprintf(
      "%s %s was not drawn; give rows that you chose yourself in `known`", first,
      sheet[[first]][[undrawn[[1]]]]
    ))
  }
  keys
}

answer <- function(fit, sheet = NULL) {
  if (is.character(sheet)) sheet <- read_sheet(path_of(sheet, "sheet"))
  if (!(is.null(sheet) && !is.null(fit$folder)) && !"verified" %in% names(sheet)) {
    raise("expected a sheet from draw(), with yes, no or unsure under 'verified'")
  }
  with_study(fit, changes = TRUE, function(study) {
    if (!is.null(sheet)) {
      sheet <- as.data.frame(sheet)
      sheet[["key"]] <- sheet[["key"]] %||% keys_of_sheet(fit, sheet)
      sheet <- sheet[intersect(c("key", "verified", "note", "reviewer"), names(sheet))]
      lib("study_answer", study, table_of(plain_rows(sheet, list(verified = "verified"))))
    }
    new_fit(study, fit$inputs, fit$folder, fit)
  })
}

# A cell that the fit took for missing, such as -999 or "unknown", must not enter a regression.
blanked <- function(x, is_missing) {
  if (!any(is_missing & !is.na(x))) {
    return(x)
  }
  x[is_missing] <- NA
  if (is.factor(x)) droplevels(x) else x
}

# A data frame keeps its own columns, and so its factors' levels.
exported_rows <- function(fit) {
  result <- with_study(fit, function(study) lib("study_export", study, NULL))
  about <- json_of(result)
  notify_all(about$notices)
  own <- fit$inputs$data
  if (is.data.frame(own) && nrow(own) == about$rows) {
    added <- columns_of(result, about$added)
    rows <- beside(added, own, as.character(about$withheld))
    rows <- rows[c(names(rows)[-seq_along(added)], names(added))]
    row.names(rows) <- attr(own, "row.names")
    read <- columns_of(result, intersect(about$columns, names(rows)))
    for (name in names(read)) rows[[name]] <- blanked(rows[[name]], is.na(read[[name]]))
  } else {
    rows <- columns_of(result, about$columns)
  }
  list(rows = rows, design = about$design)
}

export <- function(fit, file = NULL) {
  if (is.null(file)) {
    return(exported_rows(fit)$rows)
  }
  result <- with_study(fit, function(study) lib("study_export", study, path_of(file, "file")))
  notify_all(json_of(result)$notices)
  invisible(file)
}
