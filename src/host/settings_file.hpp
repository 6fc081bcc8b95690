// Reads a TOML file into a record. Absent keys keep their defaults, and unknown keys are refused.
#pragma once

#include <string>

#include "base/json.hpp"
#include "host/files.hpp"

namespace sublet::host {

Result<std::string> toml_as_json(const Path& path);

template <class T>
Result<T> read_settings(const Path& path) {
  return about(path.native(), json::parse<T>(TRY(toml_as_json(path)), json::Reading::settings));
}

}  // namespace sublet::host
