# R builds the package itself. This target is never built: it gives the linters the commands for its sources.
find_path(R_INCLUDE_DIR Rinternals.h PATHS /usr/share/R/include PATH_SUFFIXES R)
if(R_INCLUDE_DIR)
  file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(r_binding OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(r_binding PRIVATE ../api)
  target_include_directories(r_binding SYSTEM PRIVATE ${R_INCLUDE_DIR})
  target_link_libraries(r_binding PRIVATE nlohmann_json::nlohmann_json)
endif()
