// The kernel's encryption of a folder's contents and names (fscrypt, version 2).
#pragma once

#include "host/files.hpp"

namespace sublet::host {

// Gives the mounted file system a key of 64 bytes, which it forgets when it is unmounted. An empty
// folder is put under that key; any other must be under it already.
Result<> unlock_folder(const Path& folder, std::string_view key);

}  // namespace sublet::host
