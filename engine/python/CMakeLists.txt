option(SORTAL_PYTHON "Build the Python package, into python/ in the build folder" OFF)
if(NOT SORTAL_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(python_module NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(python_module PRIVATE sortal_api sortal_decide)
target_link_options(python_module PRIVATE LINKER:--exclude-libs,ALL)
# The binding only passes arguments on, and compiles much faster like this.
target_compile_options(python_module PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(nanobind-static PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS python_module LIBRARY DESTINATION sortal COMPONENT python EXCLUDE_FROM_ALL)
install(FILES sortal_command.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)

# With links to the Python source beside the module, the build folder holds a package that can be imported.
set(package ${PROJECT_BINARY_DIR}/python/sortal)
set_target_properties(python_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sortal sortal/*.py sortal/*.pyi sortal/py.typed)
foreach(name ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sortal/${name} ${package}/${name} SYMBOLIC)
endforeach()
foreach(name readstat workbook)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/libsortal_${name}.so ${package}/libsortal_${name}.so SYMBOLIC)
endforeach()
