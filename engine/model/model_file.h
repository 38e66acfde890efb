// A model as the text of model.json. docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "engine/model/model.h"

namespace sortal {

inline constexpr int kModelFormat = 2;

std::string model_to_json(const Model& model);

// These throw InputError, naming `source`, for text that is no model, is damaged or has a newer format.
Model model_from_json(std::string_view text, std::string_view source);
// The path is a model file, or a folder of results.
Model load_model(const std::filesystem::path& path);

}  // namespace sortal
