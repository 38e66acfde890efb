# Orcus 0.17, which Debian 12 has, drops the truth values of ods files and every cell that openpyxl writes.
find_package(EXPAT QUIET)
find_package(LibArchive REQUIRED)
if(EXPAT_FOUND)
  sortal_add_module(workbook EXPAT::EXPAT LibArchive::LibArchive)
else()
  message(STATUS "Expat was not found, so the program will not read workbooks")
endif()
