\name{sortal_profiles}
\alias{sortal_profiles}
\alias{coef.sortal}
\alias{logLik.sortal}
\alias{nobs.sortal}
\alias{plot.sortal}
\alias{print.sortal}
\alias{print.summary.sortal}
\alias{summary.sortal}
\title{What the Classes Are}
\description{Describes a model's classes and its fit.}
\usage{
sortal_profiles(model)
\method{coef}{sortal}(object, type = c("covariates", "profiles"), ...)
\method{logLik}{sortal}(object, ...)
\method{nobs}{sortal}(object, ...)
\method{plot}{sortal}(x, columns = NULL, ...)
\method{print}{sortal}(x, digits = 3, ...)
\method{summary}{sortal}(object, ...)
}
\arguments{
  \item{model, object, x}{A model.}
  \item{type}{The default is the covariates, if the fit has any.}
  \item{columns}{Names of the columns to draw. The default is the nine that tell the classes apart best.}
  \item{digits}{Decimals of the shares.}
  \item{...}{\code{plot} passes these to each panel.}
}
\value{
  \code{sortal_profiles}: a data frame with the share of each value, or the mean of each numeric column, overall and in
  each class.

  \code{coef}: a matrix with a column for each class. It has the logs of the odds against the first class, or those
  profiles. Standard errors are in \code{summary(model)$covariates}.

  \code{logLik}: with \code{estimate = "ml"} or covariates, the maximum, which \code{\link{AIC}} and \code{\link{BIC}}
  take. Otherwise the sum of the rows' \code{log_likelihood}, with no degrees of freedom, since the estimates have priors.

  \code{summary}: the member \code{summary} of the model. It prints as the command line's summary does.
}
\examples{
model <- sortal(iris, classes = 3, effort = "quick", threads = 1)
summary(model)
coef(model)
plot(model)
}
