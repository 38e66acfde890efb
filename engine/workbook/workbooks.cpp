#include "engine/workbook/workbooks.h"

#include "kernels/base/errors.h"

namespace sortal {

extern "C" void sortal_workbook_entry(std::string_view bytes, const std::string& name,
                                      std::unique_ptr<Workbook>& workbook) {
  const XmlPackage package(bytes, name);
  workbook = package.has("content.xml") ? open_ods(package) : open_xlsx(package);
  if (!workbook)
    throw InputError(name + " is not a workbook of a kind that Sortal reads. Save it as .xlsx, .ods or CSV");
}

}  // namespace sortal
