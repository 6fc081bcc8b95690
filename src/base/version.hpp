// The version of this build.
#pragma once

#include <string_view>

namespace sublet {

std::string_view version();

}  // namespace sublet
