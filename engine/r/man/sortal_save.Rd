\name{sortal_save}
\alias{sortal_save}
\alias{sortal_load}
\title{Share a Model with the Command Line and Python}
\description{
  Writes and reads \file{model.json}. That has the classes, and nothing of the fitted rows or the fit's figures;
  \code{\link{saveRDS}} keeps those too.
}
\usage{
sortal_save(model, path)
sortal_load(path)
}
\arguments{
  \item{model}{A model.}
  \item{path}{A file. \code{sortal_load} also takes a folder of results.}
}
\value{The model.}
\examples{
path <- tempfile(fileext = ".json")
sortal_save(sortal(iris, classes = 3, effort = "quick", threads = 1), path)
predict(sortal_load(path), iris[1:3, ])
}
