library(sortal)
fails <- function(call, words) stopifnot(grepl(words, tryCatch(call, error = conditionMessage), fixed = TRUE))
values <- function(model, column) with(sortal_profiles(model), split(value, column))[[column]]

set.seed(1)
rows <- 400
truth <- rep(1:2, c(260, 140))
answers <- c("never", "rarely", "often", "always")
item <- function() ordered(answers[1 + rbinom(rows, 3, c(0.1, 0.9)[truth])], answers)
d <- data.frame(
  a = item(), b = item(), c = item(), mass = rnorm(rows, 5 * truth), visits = rpois(rows, 20 * truth),
  code = factor(sample(c(30:1, -999), rows, TRUE), c(30:1, -999)), member = runif(rows) < c(0.2, 0.8)[truth],
  land = factor(sample(c("NA", "?", "Troms\u00f8"), rows, TRUE), c("Troms\u00f8", "NA", "?")),
  town = sample(c("Oslo", iconv("Bod\u00f8", "UTF-8", "latin1")), rows, TRUE), seen = Sys.Date() - seq_len(rows)
)
d[1:7, c("a", "mass", "visits", "member", "land", "town")] <- NA
model <- sortal(d, threads = 2)

# Types and NA mean what they do in R.
columns <- summary(model)$columns
stopifnot(
  model$k == 2, mean(predict(model) == truth) > 0.98,
  columns$missing == colSums(is.na(d)),
  columns$type[c(4:6, 10)] == c("real", "count", "categorical", "timestamp"),
  identical(values(model, "a"), answers), identical(values(model, "code"), levels(d$code)),
  identical(values(model, "land"), levels(d$land)), identical(values(model, "town"), c("Bod\u00f8", "Oslo"))
)
path <- tempfile()
sortal_save(model, path)
stopifnot(sum(grepl('"ordered":true', readLines(path), fixed = TRUE)) == 3)

# New rows are matched by the names of columns and levels.
shuffled <- transform(d, a = factor(a, rev(answers)), b = as.character(b))[10:1]
chances <- predict(model, shuffled, type = "prob")
stopifnot(
  identical(predict(model, shuffled), predict(model)), identical(chances, predict(model, type = "prob")),
  abs(rowSums(chances) - 1) < 1e-6, max.col(chances) == predict(model), length(predict(model, d[0, ])) == 0,
  grepl("sometimes", tryCatch(predict(model, transform(d[8, ], a = "sometimes")), warning = conditionMessage))
)

# Both ways of saving.
stopifnot(identical(predict(sortal_load(path), d), predict(model)))
fails(predict(sortal_load(path)), "saveRDS")
saveRDS(model, path)
again <- readRDS(path)
stopifnot(identical(predict(again, d, "rows"), predict(model, d, "rows")), identical(coef(again), coef(model)))

# One class has the table's own figures.
one <- sortal(d[-(1:7), c("mass", "member")], classes = 1)
table_of_k <- sortal_criteria(d[-(1:7), c("a", "member")], 1:2, starts = 2, effort = "quick")
counts <- c(table(d$a), table(d$member))
stopifnot(
  abs(coef(one)[c("mass", "member: TRUE"), 1] - colMeans(d[c("mass", "member")], na.rm = TRUE)) < 0.01,
  abs(table_of_k$log_likelihood[1] - sum(counts * log(counts / (rows - 7)))) < 1e-4, table_of_k$k == 1:2,
  abs(logLik(sortal(d[-(1:7), c("a", "member")], classes = 1)) - table_of_k$log_likelihood[1]) < 0.5
)

# Where the classes are certain, the regression of class is a logistic one.
sure <- data.frame(x = rnorm(rows, 30 * truth), age = rnorm(rows, truth))
sure$sex <- factor(sample(c("m", "f"), rows, TRUE), c("m", "f"))
regressed <- sortal(sure, classes = 2, covariates = ~ age + sex, starts = 4)
logistic <- glm(truth == 2 ~ age + sex, binomial, sure)
normals <- sum(tapply(sure$x, truth, function(x) logLik(lm(x ~ 1))))
stopifnot(
  abs(coef(regressed)[c("(Intercept)", "age", "sex: f"), "2"] - coef(logistic)) < 1e-3,
  abs(summary(regressed)$covariates$standard_error / sqrt(diag(vcov(logistic))) - 1) < 0.1,
  abs(logLik(regressed) - logLik(logistic) - normals) < 0.01, attr(logLik(regressed), "df") == 7,
  abs(BIC(regressed) - summary(regressed)$bic) < 1e-6
)

# Weights are frequencies, and options take R's forms.
weighted <- sortal(d[1:5], weights = rep(1:2, rows / 2), classes = 2, ignore = ~ b + c, precision = c(mass = 1e-4))
stopifnot(abs(sum(summary(weighted)$classes$mass) - 1.5 * rows) < 1e-6, !"b" %in% sortal_profiles(weighted)$column)
stopifnot(sortal(unname(as.matrix(d[4:5])), seed = 1e5, no_join = TRUE, classes = 2)$summary$seed == 1e5)
fails(sortal(d, clases = 2), "no option `clases`")
fails(sortal(d, max_classes = 0), "`max_classes` takes a number from 1")
fails(sortal(d, classes = 2.5), "whole number")
fails(sortal(d, 2), "needs its name")
fails(sortal(d, describe = ~ log(mass)), "formula")
fails(sortal(transform(d, nested = I(as.list(truth)))), "'nested'")

grDevices::pdf(NULL)
plot(model)
fails(plot(model, "seen"), "no column 'seen'")
