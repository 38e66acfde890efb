# What a model says of itself and of rows.

of_fit <- function(model, name) {
  if (is.null(model$summary)) fail("a model file has only the classes, and nothing of their fit. saveRDS() keeps both")
  model[[name]]
}

predict.sortal <- function(object, newdata = NULL, type = c("class", "prob", "rows"), ..., threads = NULL) {
  type <- match.arg(type)
  if (is.null(newdata)) {
    if (...length() > 0) fail("give new rows as `newdata`; no other option has a use without them")
    rows <- list(class = as.integer(of_fit(object, "class")), probability = object$probability, part = object$part)
    memberships <- object$memberships
    if (type == "prob" && is.null(memberships)) fail("so many memberships are not kept. Give the rows as `newdata`")
  } else {
    request <- as_request(newdata, list(...))
    rows <- .Call(C_predict, object$handle, request$table, request$options, type == "prob", as_threads(threads))
    for (note in rows$notes) warning(note, call. = FALSE)
    memberships <- as_memberships(object, rows$memberships)
    rows[c("memberships", "notes")] <- NULL
  }
  if (type == "prob") return(memberships)
  for (level in seq_along(object$levels)) rows[[paste0("level_", level)]] <- object$levels[[level]][rows$class]
  rows$class <- as_classes(object, rows$class)
  if (type == "class") rows$class else as.data.frame(rows)
}

print.sortal <- function(x, digits = 3, ...) {
  rows <- if (!is.null(x$summary)) paste(" in", format(length(x$class), big.mark = ","), "rows")
  cat("Sortal model of ", x$k, if (x$k == 1) " class" else " classes", rows, ", with the shares\n", sep = "")
  print(round(x$shares, digits))
  invisible(x)
}

summary.sortal <- function(object, ...) {
  structure(of_fit(object, "summary"), text = object$text, class = "summary.sortal")
}

print.summary.sortal <- function(x, ...) {
  cat(attr(x, "text"))
  invisible(x)
}

nobs.sortal <- function(object, ...) {
  counted <- of_fit(object, "summary")[["observations"]]
  if (is.null(counted)) length(object$class) else counted
}

logLik.sortal <- function(object, ...) {
  figures <- of_fit(object, "summary")
  if (is.null(figures[["log_likelihood"]])) {
    if (!is.na(figures$weight_kind)) fail("a weighted fit has a log-likelihood only with estimate = \"ml\"")
    figures[c("log_likelihood", "parameters")] <- list(object$row_log_likelihood, NA_real_)
  }
  structure(figures[["log_likelihood"]], df = figures[["parameters"]], nobs = nobs(object), class = "logLik")
}

sortal_profiles <- function(model) {
  lines <- .Call(C_profiles, model$handle)
  value <- replace(lines$value, lines$value == "", NA)
  data.frame(column = lines$column, value, overall = lines$overall, as_memberships(model, lines$in_class),
             check.names = FALSE)
}

term_names <- function(column, value) {
  if (is.null(value)) column else ifelse(is.na(value), column, paste0(column, ": ", value))
}

coef.sortal <- function(object, type = c("covariates", "profiles"), ...) {
  lines <- object$summary[["covariates"]]
  type <- if (missing(type) && length(lines) == 0) "profiles" else match.arg(type)
  if (type == "profiles") {
    lines <- sortal_profiles(object)
    return(matrix(unlist(lines[-(1:3)]), nrow(lines), object$k,
                  dimnames = list(term_names(lines$column, lines$value), names(object$shares))))
  }
  if (length(lines) == 0) fail("the fit has no covariates")
  terms <- ifelse(is.na(lines$column), "(Intercept)", term_names(lines$column, lines[["value"]]))
  tapply(lines$coefficient, list(factor(terms, unique(terms)), lines$class), identity)
}
