#include "fuzz/inputs.hpp"

#include <random>

namespace sublet::fuzz {

Pieces in_pieces(std::string_view bytes) {
  std::minstd_rand random(std::hash<std::string_view>()(bytes));
  const size_t longest = (size_t{1} << random() % 6) + bytes.size() / 64;
  Pieces pieces;
  for (; !bytes.empty(); bytes.remove_prefix(pieces.back().size()))
    pieces.push_back(bytes.substr(0, 1 + random() % longest));
  return pieces;
}

std::string stretched(std::string_view input) {
  std::string bytes;
  for (int left = 20; left > 0; --left) {
    const size_t mark = input.find("~~");
    if (mark == std::string_view::npos || mark + 2 == input.size()) break;
    bytes.append(input.substr(0, mark)).append(4096, input[mark + 2]);
    input.remove_prefix(mark + 3);
  }
  return bytes.append(input);
}

unsigned char take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

}  // namespace sublet::fuzz
