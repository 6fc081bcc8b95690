#include "base/version.hpp"

namespace sublet {

std::string_view version() { return SUBLET_VERSION; }

}  // namespace sublet
