# The package has its own copy of the library and its modules, so that it outlives the build folder.
install_in <- function(folder, files) {
  folder <- file.path(R_PACKAGE_DIR, folder)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  stopifnot(file.copy(files, folder, overwrite = TRUE))
}
install_in(paste0("libs", R_ARCH), Sys.glob(c(paste0("*", SHLIB_EXT), "symbols.rds")))
install_in("engine", readLines("engine-files"))
