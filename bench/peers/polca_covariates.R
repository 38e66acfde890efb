# Fit a latent class regression with poLCA, from one start: Rscript polca_covariates.R data.csv K COVARIATE...
# The items are the columns whose names start with q.

suppressPackageStartupMessages(library(poLCA))

main <- function(args) {
  table <- read.csv(args[1], stringsAsFactors = TRUE)
  items <- paste(grep("^q", names(table), value = TRUE), collapse = ", ")
  formula <- as.formula(sprintf("cbind(%s) ~ %s", items, paste(args[-(1:2)], collapse = " + ")))
  set.seed(1)
  seconds <- system.time(fit <- poLCA(formula, table, nclass = as.integer(args[2]), verbose = FALSE))[["elapsed"]]
  cat(sprintf('{"fit_seconds": %f, "log_likelihood": %f}\n', seconds, fit$llik))
}

main(commandArgs(trailingOnly = TRUE))
