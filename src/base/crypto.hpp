// Hashes, sealing, signatures and randomness, all from libsodium.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sublet {

class Random {
 public:
  virtual ~Random() = default;
  virtual std::string bytes(size_t count) = 0;

  // Lower-case letters and digits, five bits each.
  std::string token(size_t length);
  uint64_t below(uint64_t bound);
};

class SystemRandom final : public Random {
 public:
  std::string bytes(size_t count) override;
};

namespace crypto {

// In ASCII order, so that numbers written with it sort as text.
constexpr std::string_view kBase32 = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr size_t kKeyBytes = 32;

enum class Base64 { padded, unpadded, url };

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes, Base64 form = Base64::padded);
std::optional<std::string> from_base64(std::string_view text, Base64 form = Base64::padded);
std::string sha256(std::string_view bytes);
inline std::string sha256_hex(std::string_view bytes) { return to_hex(sha256(bytes)); }
// For bytes that come in pieces.
class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  std::string hex() const;

 private:
  std::shared_ptr<void> state_;
};

std::string hmac_sha256(std::string_view key, std::string_view message);
// In a time that says nothing of where they differ.
bool is_same_secret(std::string_view first, std::string_view second);

// Authenticated encryption of secrets at rest (XSalsa20-Poly1305). Sealed text is base64.
class Sealer {
 public:
  explicit Sealer(std::string key);
  std::string seal(std::string_view plain, Random& random) const;
  Result<std::string> open(std::string_view sealed) const;

 private:
  std::string key_;
};

// Ed25519. Public keys and signatures are base64.
class Signer {
 public:
  explicit Signer(std::string_view seed);
  const std::string& public_key() const { return public_key_; }
  std::string sign(std::string_view message) const;

 private:
  std::string secret_key_;
  std::string public_key_;
};

bool is_signed(std::string_view message, std::string_view signature, std::string_view public_key);

}  // namespace crypto
}  // namespace sublet
