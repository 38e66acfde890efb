# growth.R TABLE SCRATCH THREADS reads and fits the table. With CALL and ANSWER after those, it then evaluates CALL, and
# prints its seconds, processor seconds and megabytes, and the value of ANSWER.
library(sortal)
words <- commandArgs(trailingOnly = TRUE)
threads <- as.integer(words[3])
setwd(words[2])
if (length(words) == 3) {
  frame <- read.csv(words[1], stringsAsFactors = TRUE, na.strings = "")
  model <- sortal_save(sortal(frame, threads = threads), "r.json")
  saveRDS(list(frame = frame, model = model), "state.rds", compress = FALSE)
  quit()
}

megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) * 1024 / 1e6
}
invisible(list2env(readRDS("state.rds"), globalenv()))
invisible(predict(model, frame[1, ])) # Opens the saved model.
cat("5", file = "/proc/self/clear_refs") # Lowers the peak to what is held now.
held <- megabytes("VmRSS")
times <- system.time(answer <- eval(str2lang(words[4])), gcFirst = FALSE)
cat(times[["elapsed"]], sum(times[1:2]), megabytes("VmHWM") - held, "")
cat(as.character(eval(str2lang(words[5]))), "\n")
