// Describes a C function by how its arguments are passed, to compare ours with NVIDIA's.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

namespace sublet {

// The size of a value, or of what a pointer leads to. A handle leads to nothing that we know.
template <class T>
std::string passed_as() {
  if constexpr (std::is_void_v<T>) {
    return "void";
  } else if constexpr (std::is_pointer_v<T>) {
    return "*" + passed_as<std::remove_pointer_t<T>>();
  } else if constexpr (requires { sizeof(T); }) {
    return std::to_string(sizeof(T));
  } else {
    return "opaque";
  }
}

template <class Returned, class... Parameters>
std::vector<std::string> call_of(Returned (*)(Parameters...)) {
  return {passed_as<Returned>(), passed_as<Parameters>()...};
}

}  // namespace sublet
