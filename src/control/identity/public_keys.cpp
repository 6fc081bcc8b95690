#include "control/identity/public_keys.hpp"

#include <algorithm>
#include <array>

#include "base/crypto.hpp"
#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

struct KeyType {
  std::string_view name;
  size_t fields;  // The length-prefixed strings in a key, the name included.
  size_t key_field;
  size_t least_key_bytes;
};

constexpr std::array<KeyType, 7> kTypes{{{"ssh-ed25519", 2, 1, 32},
                                         {"ssh-rsa", 3, 2, 256},
                                         {"ecdsa-sha2-nistp256", 3, 2, 65},
                                         {"ecdsa-sha2-nistp384", 3, 2, 97},
                                         {"ecdsa-sha2-nistp521", 3, 2, 133},
                                         {"sk-ssh-ed25519@openssh.com", 3, 1, 32},
                                         {"sk-ecdsa-sha2-nistp256@openssh.com", 4, 2, 65}}};

// Empty unless the bytes are exactly a run of length-prefixed strings (RFC 4251).
std::vector<std::string_view> fields_of(std::string_view blob) {
  std::vector<std::string_view> fields;
  while (blob.size() >= 4) {
    size_t length = 0;
    for (const char byte : blob.substr(0, 4))
      length = length << 8 | static_cast<unsigned char>(byte);
    if (length > blob.size() - 4) return {};
    fields.push_back(blob.substr(4, length));
    blob.remove_prefix(4 + length);
  }
  return blob.empty() ? fields : std::vector<std::string_view>();
}

Result<PublicKey> decode(std::string_view base64, std::string_view comment) {
  const std::string blob = crypto::from_base64(base64).value_or("");
  const auto fields = fields_of(blob);
  const auto* type = std::ranges::find(kTypes, fields.empty() ? "" : fields[0], &KeyType::name);
  if (type == kTypes.end() || fields.size() != type->fields || blob.size() > 2100) {
    return invalid("the key is damaged, cut short or split over lines; copy the .pub file whole");
  }
  if (fields[type->key_field].size() < type->least_key_bytes) {
    return invalid(
        "the key is too short (RSA needs 2048 bits); make one with `ssh-keygen -t ed25519`");
  }
  return PublicKey{
      .line = fmt::format("{} {}", type->name, crypto::to_base64(blob)),
      .comment = text::printable(text::trim(comment), 100),
      .fingerprint = "SHA256:" + crypto::to_base64(crypto::sha256(blob), crypto::Base64::unpadded)};
}

Result<PublicKey> parse_line(std::string_view line) {
  const auto words = text::words(line);
  if (std::ranges::find(kTypes, words[0], &KeyType::name) == kTypes.end()) {
    return invalid(
        "expected a public key that starts with ssh-ed25519, ssh-rsa or ecdsa-sha2-, with no "
        "options before it");
  }
  if (words.size() == 1) return decode("", "");
  return decode(words[1], std::string_view(words[1].end(), line.end()));
}

// Reads from the line after BEGIN, and leaves `at` on the END line.
Result<PublicKey> parse_block(std::span<const std::string_view> lines, size_t& at) {
  std::string base64;
  bool continued = false;
  for (++at; at < lines.size() && !lines[at].contains("END SSH2 PUBLIC KEY"); ++at) {
    const std::string_view line = text::trim(lines[at]);
    if (!continued && !line.contains(':')) base64 += line;
    continued = line.ends_with('\\');
  }
  return decode(base64, "");
}

}  // namespace

Result<std::vector<PublicKey>> parse_public_keys(std::string_view pasted) {
  std::string all = text::from_saved_file(pasted);
  if (all.contains("PRIVATE KEY") || all.contains("PuTTY-User-Key-File")) {
    return fail(
        ErrorKind::invalid, "private_key",
        "this is a PRIVATE key. It was not stored, but it has left your machine, so replace "
        "it. Send the public key, from the file that ends in .pub");
  }
  for (size_t at = 0; (at = all.find("\u00A0", at)) != std::string::npos;) all.replace(at, 2, " ");
  const auto lines = text::split(all, all.contains('\n') ? '\n' : '\r');
  std::vector<PublicKey> keys;
  for (size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = text::trim(lines[at]);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string place = fmt::format("line {}", at + 1);
    PublicKey key = TRY(about(
        place, line.contains("BEGIN SSH2 PUBLIC KEY") ? parse_block(lines, at) : parse_line(line)));
    if (std::ranges::count(keys, key.line, &PublicKey::line) == 0) keys.push_back(std::move(key));
    if (keys.size() > kMostKeysAtOnce)
      return invalid("give at most {} keys at once", kMostKeysAtOnce);
  }
  if (keys.empty()) return invalid("there is no key in the text; copy the .pub file whole");
  return keys;
}

}  // namespace sublet::control::identity
