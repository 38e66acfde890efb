#include "engine/decide/source.h"

#include "engine/system/files.h"

namespace sortal::decide {

Source read_source(const std::string& path) {
  Source source{path, read_file(path)};
  if (source.text.find_first_not_of(" \t\r\n") == std::string::npos) {
    fail({path}, "the file is empty. Check that it was saved, or give another.");
  }
  return source;
}

}  // namespace sortal::decide
