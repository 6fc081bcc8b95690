// Reads SSH public keys as people paste them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sublet::control::identity {

constexpr size_t kMostKeysAtOnce = 20;

struct PublicKey {
  std::string line;  // "TYPE BASE64", with no options and no comment.
  std::string comment;
  std::string fingerprint;  // As `ssh-keygen -l` prints it.
};

// Takes OpenSSH lines and RFC 4716 blocks, with any line ends, blank lines and # comments.
// Finds at least one key or fails, and never repeats the text in an error.
Result<std::vector<PublicKey>> parse_public_keys(std::string_view pasted);

}  // namespace sublet::control::identity
