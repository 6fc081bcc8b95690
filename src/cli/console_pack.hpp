// The consoles' files, which the build links into the program.
#pragma once

#include <string_view>

namespace sublet::cli {

std::string_view console_pack();

}  // namespace sublet::cli
