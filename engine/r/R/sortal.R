# Fitting, the table over K, and the model's file.

# predict() keeps the memberships of the fitted rows if they are no more than this many numbers.
most_kept_memberships <- 2e7

sortal <- function(data, ..., threads = NULL) {
  request <- as_request(data, list(...))
  threads <- as_threads(threads)
  fitted <- .Call(C_fit, request$table, request$options, threads)
  for (note in fitted$notes) message(note)
  model <- new_model(fitted$model)
  model$class <- as_classes(model, fitted$class)
  model[c("probability", "part", "notes", "text")] <- fitted[c("probability", "part", "notes", "text")]
  model$summary <- simplified(fitted$summary)
  if (nzchar(fitted$report)) model$report <- fitted$report
  keep <- as.double(length(model$class)) * model$k <= most_kept_memberships
  rows <- .Call(C_predict, model$handle, request$table, request$options, keep, threads)
  if (keep) model$memberships <- as_memberships(model, rows$memberships)
  model$row_log_likelihood <- sum(rows$log_likelihood)
  model
}

sortal_criteria <- function(data, classes = NULL, ..., starts = 40, ratio_test = 0, threads = NULL) {
  request <- as_request(data, list(...))
  ends <- if (is.null(classes)) c(1L, 0L) else range(as_counts(classes, "classes"))
  range <- c(ends, as_counts(starts, "starts")[1], as_counts(ratio_test, "ratio_test")[1])
  simplified(.Call(C_criteria, request$table, request$options, range, as_threads(threads))$rows)
}

sortal_save <- function(model, path) {
  .Call(C_save, model$handle, path.expand(path))
  invisible(model)
}

sortal_load <- function(path) new_model(.Call(C_load, path.expand(path))$model)

new_model <- function(json) {
  handle <- .Call(C_handle, json)
  about <- .Call(C_describe, handle)
  for (note in about$notes) warning(note, call. = FALSE)
  shares <- stats::setNames(about$shares, about$names)
  structure(list(handle = handle, k = length(shares), shares = shares, levels = about$levels), class = "sortal")
}

as_classes <- function(model, numbers) structure(numbers, levels = names(model$shares), class = "factor")

as_memberships <- function(model, shares) {
  matrix(shares, ncol = model$k, byrow = TRUE, dimnames = list(NULL, names(model$shares)))
}

# What came as JSON: a list of single values becomes a vector, and one of records a data frame.
simplified <- function(x) {
  if (!is.list(x) || length(x) == 0) return(x)
  if (!is.null(names(x))) return(lapply(x, simplified))
  if (!any(vapply(x, is.list, NA))) return(unlist(x))
  if (any(vapply(x, function(item) is.null(names(item)), NA))) return(lapply(x, simplified))
  keys <- unique(unlist(lapply(x, names)))
  column_of <- function(key) simplified(lapply(x, function(item) if (is.null(item[[key]])) NA else item[[key]]))
  columns <- lapply(stats::setNames(nm = keys), column_of)
  structure(columns, class = "data.frame", row.names = seq_along(x))
}
