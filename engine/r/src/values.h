// R's values for the library's. Each of these allocates, so it is called within in_r().
#pragma once

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "unwinding.h"

namespace sortal::r {

using Json = nlohmann::ordered_json;

inline SEXP r_text(const std::string& text) {
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

inline SEXP to_r(const std::string& text) { return Rf_ScalarString(r_text(text)); }

// Numbers of classes and parts come to count from 1.
template <class Item>
SEXP to_r(const std::vector<Item>& items) {
  constexpr SEXPTYPE kType = std::is_same_v<Item, uint16_t>      ? INTSXP
                             : std::is_floating_point_v<Item>    ? REALSXP
                             : std::is_same_v<Item, std::string> ? STRSXP
                                                                 : VECSXP;
  SEXP vector = PROTECT(Rf_allocVector(kType, std::ssize(items)));
  if constexpr (kType == INTSXP) std::ranges::transform(items, INTEGER(vector), [](int number) { return number + 1; });
  if constexpr (kType == REALSXP) std::ranges::copy(items, REAL(vector));
  for (R_xlen_t i = 0; i < std::ssize(items); ++i) {
    if constexpr (kType == STRSXP) SET_STRING_ELT(vector, i, r_text(items[i]));
    if constexpr (kType == VECSXP) SET_VECTOR_ELT(vector, i, to_r(items[i]));
  }
  UNPROTECT(1);
  return vector;
}

// Objects and arrays become lists, and null becomes NA.
inline SEXP to_r(const Json& json) {
  if (json.is_null()) return Rf_ScalarLogical(NA_LOGICAL);
  if (json.is_boolean()) return Rf_ScalarLogical(json.get<bool>() ? 1 : 0);
  if (json.is_number()) return Rf_ScalarReal(json.get<double>());
  if (json.is_string()) return to_r(json.get_ref<const std::string&>());
  const auto size = static_cast<R_xlen_t>(json.size());
  SEXP list = PROTECT(Rf_allocVector(VECSXP, size));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, size));
  auto item = json.begin();
  for (R_xlen_t i = 0; i < size; ++i, ++item) {
    SET_VECTOR_ELT(list, i, to_r(*item));
    if (json.is_object()) SET_STRING_ELT(names, i, r_text(item.key()));
  }
  if (json.is_object()) Rf_setAttrib(list, R_NamesSymbol, names);
  UNPROTECT(2);
  return list;
}

template <class Value>
struct Named {
  Named(const char* key, const Value& item) : name(key), value(item) {}

  const char* name;
  const Value& value;
};

// This one calls in_r() itself.
template <class... Values>
SEXP named_list(const Named<Values>&... items) {
  return in_r([&] {
    const char* names[] = {items.name..., ""};
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
    R_xlen_t place = 0;
    (SET_VECTOR_ELT(list, place++, to_r(items.value)), ...);
    UNPROTECT(1);
    return list;
  });
}

}  // namespace sortal::r
