# A panel for each column: the shares of its values in each class, or its means.

plot.sortal <- function(x, columns = NULL, ...) {
  lines <- sortal_profiles(x)
  if (is.null(columns)) {
    known <- x$summary$columns
    columns <- unique(lines$column)
    if (!is.null(known)) columns <- intersect(columns, utils::head(known$name[order(-known$bits_saved)], 9))
    columns <- utils::head(columns, 9)
  }
  absent <- setdiff(columns, lines$column)
  if (length(absent) > 0) fail("the model has no column '", absent[1], "'")
  if (length(columns) == 0) fail("there is no column to draw")
  before <- graphics::par(mfrow = grDevices::n2mfrow(length(columns)), mar = c(3.5, 3.5, 2, 0.5), mgp = c(2.3, 0.7, 0),
                          las = 1)
  on.exit(graphics::par(before))
  for (column in columns) {
    own <- lines[lines$column == column, ]
    draw <- if (is.na(own$value[1])) draw_means else draw_shares
    draw(as.matrix(own[-(1:3)]), own, main = column, xlab = "Class", ...)
  }
  invisible(x)
}

draw_means <- function(means, lines, ...) {
  graphics::plot(c(means), xlim = c(0.5, length(means) + 0.5), xaxt = "n", ylab = "", pch = 19, ...)
  graphics::axis(1, seq_along(means), colnames(means))
  graphics::abline(h = lines$overall, lty = "dotted")
}

# The legend takes the right of the panel. Of many values, the commonest are shown.
draw_shares <- function(shares, lines, ...) {
  shown <- sort(utils::head(order(-lines$overall), 8))
  colours <- grDevices::hcl.colors(length(shown) + 1)[seq_along(shown)]
  width <- 1.2 * ncol(shares)
  graphics::barplot(shares[shown, , drop = FALSE], col = colours, border = NA, xlim = c(0, 1.6 * width), ylim = 0:1,
                    ylab = "Share", ...)
  graphics::legend(width, 1, rev(strtrim(lines$value[shown], 14)), fill = rev(colours), border = NA, bty = "n",
                   cex = 0.85, xpd = NA)
}
