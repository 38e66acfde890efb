\name{predict.sortal}
\alias{predict.sortal}
\title{Classes of Rows}
\description{Gives the classes of the fitted rows, or of new ones.}
\usage{
\method{predict}{sortal}(object, newdata = NULL, type = c("class", "prob", "rows"), ...,
        threads = NULL)
}
\arguments{
  \item{object}{A model.}
  \item{newdata}{Rows, in any form that \code{\link{sortal}} takes. Columns and levels are matched by name. An absent
    column or an unseen value counts as missing, with a warning.}
  \item{type}{What to return.}
  \item{...}{Options for reading \code{newdata}, such as \code{sheet}.}
  \item{threads}{As in \code{\link{sortal}}.}
}
\value{
  For \code{"class"}, a factor. For \code{"prob"}, a matrix of each row's probability of each class; those of the fitted
  rows are kept up to 20 million numbers. For \code{"rows"}, a data frame with the class, its probability and any
  levels, and for new rows their \code{log_likelihood}, \code{new_class_probability} and \code{anomaly}.
}
\examples{
model <- sortal(iris[1:4], classes = 3, effort = "quick", threads = 1)
predict(model, iris[c(1, 51), 1:4], type = "prob")
}
