// Touching a fresh page of memory costs about as much as parsing what goes into it. These make that rarer and cheaper.
#pragma once

#include <cstddef>
#include <span>

namespace sortal {

// Lets blocks take the memory that packed pieces give up.
void keep_freed_memory();

// Asks for all the pages of a buffer that is about to be filled, in one call.
void fetch_pages(std::span<std::byte> buffer);

}  // namespace sortal
