\name{sortal}
\alias{sortal}
\alias{sortal_criteria}
\title{Find the Classes in a Table}
\description{
  \code{sortal} finds the classes in a table, and how many there are. \code{sortal_criteria} gives the table over the
  number of classes, with AIC, BIC and entropy. One table and one seed give the results of the command line.
}
\usage{
sortal(data, ..., threads = NULL)
sortal_criteria(data, classes = NULL, ..., starts = 40, ratio_test = 0,
                threads = NULL)
}
\arguments{
  \item{data}{A data frame, a matrix, or the paths of files that the command line reads.}
  \item{...}{Any option of \command{sortal fit} for reading or fitting, with underscores for its hyphens, such as
    \code{classes = 3}, \code{estimate = "ml"}, \code{covariates = ~ age + sex}, \code{ignore = "year"} or
    \code{seed = 2}. Columns are names, positions or a formula. \code{weights} is a column's name, or a number for each
    row. \code{precision} is a named vector.}
  \item{threads}{The default is all that the process may use. The result does not depend on it.}
  \item{classes}{The range of numbers to try. The default goes two beyond the number that a fit finds.}
  \item{starts}{Random starts for each number of classes.}
  \item{ratio_test}{Tests each number against one fewer, by the likelihood ratio on this many drawn tables, such as 99.}
}
\details{
  A factor is categorical, its levels keep their order, and every level but the empty text is a value. An ordered factor
  is ordinal. \code{NA} is missing, and its row is kept. Other columns are typed as those of a file are, and a message
  says what was set aside. R's own random numbers are not used.
}
\value{
  \code{sortal_criteria} returns a data frame. \code{sortal} returns a model, which \code{\link{saveRDS}} can keep. It
  holds no cells of the data, and has these members:
  \item{k, shares}{The number of classes, and their shares of the rows.}
  \item{class, probability, part}{For each row: its class, the probability of that, and its component of the mixture.}
  \item{summary}{All that \file{summary.json} has, with its lists as data frames.}
  \item{notes}{The messages.}
  \item{report}{With \code{report = TRUE}: the text of \file{report.html}.}
}
\seealso{\code{\link{predict.sortal}}, \code{\link{sortal_profiles}}, \code{\link{sortal_save}}}
\examples{
model <- sortal(iris, describe = "Species", threads = 1)
table(predict(model), iris$Species)
sortal_criteria(iris[1:4], 2:3, starts = 2, effort = "quick", threads = 1)
}
