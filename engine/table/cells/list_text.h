// Cells that list choices, such as Bus;Train;Bike.
#pragma once

#include <string_view>
#include <vector>

namespace sortal {

// Trimmed, and without the blank ones. The brackets and quotes of ['Bus', 'Train'] are not part of them.
std::vector<std::string_view> items_of(std::string_view text, std::string_view separator);

}  // namespace sortal
