# Tables and options, made ready for src/arguments.cpp.

fail <- function(...) stop(..., call. = FALSE)

# Doubles, integers, truth values, text in UTF-8, or a factor.
as_cells <- function(x, name) {
  if (inherits(x, c("Date", "POSIXt"))) {
    return(format(x, if (inherits(x, "Date")) "%Y-%m-%d" else "%Y-%m-%d %H:%M:%S"))
  }
  if (!typeof(x) %in% c("double", "integer", "logical", "character") || NCOL(x) != 1) {
    fail("the column '", name, "' must hold one number, text or truth value in each row. Convert it, or leave it out")
  }
  if (is.factor(x)) {
    attr(x, "levels") <- as_utf8(levels(x), name)
    return(x)
  }
  if (inherits(x, "integer64")) x <- as.character(x)
  # A class may call more cells missing, as haven's does.
  if (is.object(x)) x <- replace(as.vector(unclass(x)), is.na(x), NA)
  if (is.character(x)) as_utf8(x, name) else x
}

# Text of no declared encoding is in that of the session, unless that is the C locale, which has only ASCII.
as_utf8 <- function(x, name) {
  native <- Encoding(x) == "unknown" & (l10n_info()[["UTF-8"]] || Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX"))
  x[!native] <- enc2utf8(x[!native])
  if (!all(validUTF8(x))) {
    fail("'", name, "' has text that is not UTF-8. Give its encoding when you read it, or convert it with iconv()")
  }
  x
}

is_paths <- function(data) is.character(data) && is.null(dim(data))

as_table <- function(data) {
  if (is_paths(data)) return(path.expand(data))
  if (is.table(data)) fail("give a table of counts as as.data.frame(data), with weights = \"Freq\"")
  if (!is.list(data) && !is.matrix(data)) fail("the data must be a data frame, a matrix, or the paths of files")
  data <- as.data.frame(data, check.names = FALSE, optional = !is.matrix(data))
  if (length(data) == 0) fail("the data have no columns")
  stats::setNames(Map(as_cells, data, names(data)), as_utf8(names(data), "names(data)"))
}

# The items of an option, as they would stand on the command line.
as_items <- function(value, name) {
  if (inherits(value, "formula")) {
    items <- all.vars(value)
    if (length(value) != 2 || !all(all.names(value) %in% c("~", "+", items))) {
      fail("`", name, "` takes a formula such as ~ age + sex. Make any other term a column of the data")
    }
    return(as_utf8(items, name))
  }
  if (!is.atomic(value) || anyNA(value)) fail("`", name, "` takes text, numbers or a truth value, and no NA")
  items <- if (is.numeric(value)) {
    formatC(value, digits = 15, format = "fg", width = 1, decimal.mark = ".")
  } else {
    as.character(value)
  }
  if (is.logical(value)) items <- tolower(items)
  if (name == "precision" && !is.null(names(value))) items <- paste0(names(value), "=", items)
  as_utf8(as.vector(items), name)
}

as_request <- function(data, options) {
  table <- as_table(data)
  options <- Filter(Negate(is.null), options)
  if (length(options) > sum(nzchar(names(options)))) fail("every option needs its name, as in classes = 3")
  weights <- options[["weights"]]
  if (is.numeric(weights)) {
    if (is_paths(data) || length(weights) != length(table[[1]])) {
      fail("`weights` is the name of a column or, for a data frame, one number for each row")
    }
    options[["weights"]] <- utils::tail(make.unique(c(names(table), "(weights)")), 1)
    table[[options[["weights"]]]] <- as_cells(weights, "weights")
  }
  names <- as.character(names(options))
  list(table = table, options = stats::setNames(Map(as_items, options, names), chartr("_", "-", names)))
}

as_counts <- function(x, name) {
  if (!is.numeric(x) || length(x) == 0 || anyNA(x) || any(x < 0 | x != round(x) | x > .Machine$integer.max)) {
    fail("`", name, "` takes whole numbers from 0 up")
  }
  as.integer(x)
}

as_threads <- function(threads) if (is.null(threads)) 0L else as_counts(threads, "threads")[1]
