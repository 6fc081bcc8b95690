// Makes more of an input, with no control bytes in it, so that a seed is a plain example.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sublet::fuzz {

using Pieces = std::vector<std::string_view>;

// As a network might deliver it. The same bytes are always cut in the same places.
Pieces in_pieces(std::string_view bytes);

// The first few "~~" each become 4 KiB of the byte that follows, so that a short input can reach a
// limit.
std::string stretched(std::string_view input);

// Takes a byte from the front, or gives zero if there is none.
unsigned char take_byte(std::string_view& input);

}  // namespace sublet::fuzz
