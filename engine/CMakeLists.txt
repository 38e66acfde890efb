# GCC 12 sees overlapping copies in std::string where there are none (bug 105329, fixed in 13).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

# Each subfolder NAME gives a library sortal_NAME. One with a CMakeLists.txt defines that library itself, and may link
# sortal_engine. The others are parts of sortal_engine, for which sortal_NAME is another name.
add_library(sortal_engine STATIC)
target_link_libraries(sortal_engine PUBLIC sortal_kernels sortal_table sortal_system nlohmann_json::nlohmann_json
                      $<TARGET_NAME_IF_EXISTS:sortal_search>)

add_executable(sortal)
target_link_libraries(sortal PRIVATE sortal_engine Boost::program_options)
# The commands hold no loop that matters, and compile much faster like this.
target_compile_options(sortal PRIVATE $<$<CONFIG:Release>:-O1>)
set(SORTAL_STRATEGIES "" CACHE STRING "Source files of further search strategies")
set(SORTAL_COMPONENTS "" CACHE STRING "Source files of further components")
target_sources(sortal PRIVATE ${SORTAL_STRATEGIES} ${SORTAL_COMPONENTS})
install(TARGETS sortal)
install(TARGETS sortal RUNTIME DESTINATION sortal COMPONENT python EXCLUDE_FROM_ALL)

# A module holds the code that needs a large, optional library. engine/system/module.h loads it.
function(sortal_add_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(sortal_${name}_module MODULE ${sources})
  target_link_libraries(sortal_${name}_module PRIVATE fmt::fmt ${ARGN})
  set_target_properties(sortal_${name}_module PROPERTIES OUTPUT_NAME sortal_${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(sortal sortal_${name}_module)
  install(TARGETS sortal_${name}_module LIBRARY DESTINATION lib/sortal)
  install(TARGETS sortal_${name}_module LIBRARY DESTINATION sortal COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(name ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
    add_subdirectory(${name})
    target_link_libraries(sortal PRIVATE $<TARGET_NAME_IF_EXISTS:sortal_${name}>)
  elseif(name STREQUAL cli)
    target_sources(sortal PRIVATE ${sources})
  elseif(sources)
    target_sources(sortal_engine PRIVATE ${sources})
    add_library(sortal_${name} ALIAS sortal_engine)
  endif()
endforeach()
