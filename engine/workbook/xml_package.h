// A zip of XML files, which are read as streams of events.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sortal {

// Names are without the prefixes of their namespaces.
class XmlElement {
 public:
  XmlElement(const char* name, const char** attributes);

  std::string_view name() const { return name_; }
  std::string_view operator[](std::string_view attribute) const;  // Empty if it is absent.

 private:
  std::string_view name_;
  const char** attributes_;
};

// Any of them may be empty, and any may throw.
struct XmlEvents {
  std::function<void(const XmlElement&)> start = {};
  std::function<void(std::string_view name)> end = {};
  std::function<void(std::string_view text)> text = {};  // A run of text may come in pieces.
};

class XmlPackage {
 public:
  XmlPackage(std::string_view bytes, std::string name) : bytes_(bytes), name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  bool has(std::string_view member) const;
  // Throws InputError if the member is absent or damaged.
  void read(std::string_view member, const XmlEvents& events) const;

  // The whole text as a number, or `otherwise` if it is empty. Throws InputError if it is something else.
  double number(std::string_view text, double otherwise = 0) const;
  size_t count(std::string_view text, size_t otherwise = 0) const;
  [[noreturn]] void refuse_as_damaged(std::string_view reason) const;

 private:
  std::string_view bytes_;
  std::string name_;
};

}  // namespace sortal
