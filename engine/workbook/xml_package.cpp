#include "engine/workbook/xml_package.h"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <exception>
#include <memory>
#include <vector>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

using ZipReader = std::unique_ptr<archive, int (*)(archive*)>;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

bool is_same_member(std::string_view a, std::string_view b) {
  const auto plain = [](unsigned char c) { return c == '\\' ? '/' : std::tolower(c); };
  return std::ranges::equal(a, b, {}, plain, plain);
}

// At the start of the member, or null.
ZipReader find_member(const XmlPackage& package, std::string_view bytes, std::string_view member) {
  ZipReader zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(zip.get());
  if (archive_read_open_memory(zip.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) {
    package.refuse_as_damaged("it lacks its list of contents");
  }
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(zip.get(), &entry);
    if (status == ARCHIVE_EOF) return {nullptr, archive_read_free};
    if (status < ARCHIVE_WARN) package.refuse_as_damaged("its list of contents is not valid");
    if (const char* path = archive_entry_pathname(entry); path != nullptr && is_same_member(path, member)) return zip;
  }
}

// No exception may pass through Expat.
struct XmlListener {
  template <class Call>
  static void guarded(void* context, const Call& call) {
    auto& self = *static_cast<XmlListener*>(context);
    try {
      if (!self.failure) call(self.events);
    } catch (...) {
      self.failure = std::current_exception();
    }
  }
  static void start(void* context, const char* name, const char** attributes) {
    guarded(context, [&](const XmlEvents& events) { events.start(XmlElement(name, attributes)); });
  }
  static void end(void* context, const char* name) {
    guarded(context, [&](const XmlEvents& events) { events.end(local_name(name)); });
  }
  static void text(void* context, const char* text, int size) {
    guarded(context, [&](const XmlEvents& events) { events.text({text, static_cast<size_t>(size)}); });
  }

  const XmlEvents& events;
  std::exception_ptr failure = {};
};

}  // namespace

XmlElement::XmlElement(const char* name, const char** attributes) : name_(local_name(name)), attributes_(attributes) {}

std::string_view XmlElement::operator[](std::string_view attribute) const {
  for (const char** pair = attributes_; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == attribute) return pair[1];
  }
  return {};
}

bool XmlPackage::has(std::string_view member) const { return find_member(*this, bytes_, member) != nullptr; }

void XmlPackage::read(std::string_view member, const XmlEvents& events) const {
  const ZipReader zip = find_member(*this, bytes_, member);
  if (!zip) refuse_as_damaged(fmt::format("it lacks {}", member));
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  XmlListener listener{events};
  XML_SetUserData(parser.get(), &listener);
  if (events.start) XML_SetStartElementHandler(parser.get(), XmlListener::start);
  if (events.end) XML_SetEndElementHandler(parser.get(), XmlListener::end);
  if (events.text) XML_SetCharacterDataHandler(parser.get(), XmlListener::text);
  std::vector<char> buffer(size_t{1} << 16);
  for (la_ssize_t size = 1; size > 0;) {
    size = archive_read_data(zip.get(), buffer.data(), buffer.size());
    if (size < 0) refuse_as_damaged(fmt::format("{} cannot be unpacked", member));
    const XML_Status status = XML_Parse(parser.get(), buffer.data(), static_cast<int>(size), size == 0 ? 1 : 0);
    if (listener.failure) std::rethrow_exception(listener.failure);
    if (status != XML_STATUS_OK) {
      refuse_as_damaged(fmt::format("{}: {}", member, XML_ErrorString(XML_GetErrorCode(parser.get()))));
    }
  }
}

double XmlPackage::number(std::string_view text, double otherwise) const {
  const char* const end = text.data() + text.size();
  const auto [next, error] = std::from_chars(text.data(), end, otherwise);
  if (!text.empty() && (error != std::errc() || next != end)) refuse_as_damaged("a number is not valid");
  return otherwise;
}

size_t XmlPackage::count(std::string_view text, size_t otherwise) const {
  const double found = number(text, static_cast<double>(otherwise));
  if (!(found >= 0 && found < 0x1p32) || found != std::floor(found)) refuse_as_damaged("a position is not valid");
  return static_cast<size_t>(found);
}

void XmlPackage::refuse_as_damaged(std::string_view reason) const {
  throw InputError(
      fmt::format("cannot read {}: it is cut short or damaged ({}). Copy or save the file again", name_, reason));
}

}  // namespace sortal
