#include "base/passwords.hpp"

#include <openssl/hmac.h>
#include <sodium.h>
#include <array>
#include <atomic>
#include <semaphore>

namespace sublet::crypto {
namespace {

// Bounds the memory that hashing takes, and the threads that wait for it.
template <class Work>
auto in_turn(Work work) -> Result<decltype(work())> {
  constexpr int kMostWaiting = 8;
  static std::counting_semaphore<> running(2);
  static std::atomic<int> waiting = 0;
  require(sodium_init() >= 0, "libsodium starts");
  if (++waiting > kMostWaiting) {
    --waiting;
    return fail(ErrorKind::rate_limited, "busy",
                "many people are signing in; try again in a moment");
  }
  running.acquire();
  const auto result = work();
  running.release();
  --waiting;
  return result;
}

}  // namespace

Result<std::string> hash_password(std::string_view password) {
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  const int status = TRY(in_turn([&] {
    return crypto_pwhash_str_alg(hash.data(), password.begin(), password.size(),
                                 crypto_pwhash_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13);
  }));
  if (status != 0) return internal("there is no memory to hash a password");
  return hash.data();
}

Result<bool> is_password(std::string_view password, const std::optional<std::string>& hash) {
  if (!hash) {
    TRY(hash_password(password));
    return false;
  }
  return in_turn([&] {
    return crypto_pwhash_str_verify(hash->c_str(), password.begin(), password.size()) == 0;
  });
}

std::string totp_code(std::string_view secret, int64_t step) {
  std::array<unsigned char, 8> counter{};
  for (size_t i = 0; i < counter.size(); ++i) counter[i] = step >> (8 * (7 - i)) & 0xFF;
  std::array<unsigned char, 20> mac{};
  require(HMAC(EVP_sha1(), secret.data(), static_cast<int>(secret.size()), counter.data(),
               counter.size(), mac.data(), nullptr) != nullptr,
          "OpenSSL has HMAC-SHA1");
  uint32_t value = 0;
  for (size_t i = 0; i < 4; ++i) value = value << 8 | mac[(mac.back() & 0xF) + i];
  return fmt::format("{:06}", (value & 0x7FFFFFFF) % 1'000'000);
}

std::string to_base32(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  std::string text;
  unsigned pool = 0, bits = 0;
  for (const unsigned char byte : bytes) {
    pool = pool << 8 | byte;
    for (bits += 8; bits >= 5; bits -= 5) text += kDigits[pool >> (bits - 5) & 31];
  }
  if (bits > 0) text += kDigits[pool << (5 - bits) & 31];
  return text;
}

}  // namespace sublet::crypto
