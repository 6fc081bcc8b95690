#include "base/crypto.hpp"

#include <sodium.h>

#include <cstring>

namespace sublet {
namespace {

const unsigned char* in(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.begin());
}
unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

void start_sodium() {
  static const bool started = sodium_init() >= 0;
  require(started, "libsodium starts");
}

int variant(crypto::Base64 form) {
  if (form == crypto::Base64::padded) return sodium_base64_VARIANT_ORIGINAL;
  return form == crypto::Base64::url ? sodium_base64_VARIANT_URLSAFE_NO_PADDING
                                     : sodium_base64_VARIANT_ORIGINAL_NO_PADDING;
}

}  // namespace

std::string Random::token(size_t length) {
  std::string token = bytes(length);
  for (char& c : token) c = crypto::kBase32[static_cast<unsigned char>(c) % 32];
  return token;
}

uint64_t Random::below(uint64_t bound) {
  uint64_t value = 0;
  std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
  return value % bound;
}

std::string SystemRandom::bytes(size_t count) {
  start_sodium();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

namespace crypto {

std::string to_hex(std::string_view bytes) {
  std::string hex(2 * bytes.size() + 1, '\0');
  sodium_bin2hex(hex.data(), hex.size(), in(bytes), bytes.size());
  hex.pop_back();
  return hex;
}

std::string to_base64(std::string_view bytes, Base64 form) {
  std::string text(sodium_base64_encoded_len(bytes.size(), variant(form)), '\0');
  sodium_bin2base64(text.data(), text.size(), in(bytes), bytes.size(), variant(form));
  text.pop_back();
  return text;
}

std::optional<std::string> from_base64(std::string_view text, Base64 form) {
  std::string bytes(text.size(), '\0');
  size_t length = 0;
  if (!text.empty() && sodium_base642bin(out(bytes), bytes.size(), text.begin(), text.size(),
                                         nullptr, &length, nullptr, variant(form)) != 0) {
    return std::nullopt;
  }
  bytes.resize(length);
  return bytes;
}

std::string sha256(std::string_view bytes) {
  std::string digest(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(out(digest), in(bytes), bytes.size());
  return digest;
}

Sha256::Sha256() : state_(std::make_shared<crypto_hash_sha256_state>()) {
  crypto_hash_sha256_init(static_cast<crypto_hash_sha256_state*>(state_.get()));
}

void Sha256::add(std::string_view bytes) {
  crypto_hash_sha256_update(static_cast<crypto_hash_sha256_state*>(state_.get()), in(bytes),
                            bytes.size());
}

std::string Sha256::hex() const {
  crypto_hash_sha256_state state = *static_cast<crypto_hash_sha256_state*>(state_.get());
  std::string digest(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256_final(&state, out(digest));
  return to_hex(digest);
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string mac(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, in(key), key.size());
  crypto_auth_hmacsha256_update(&state, in(message), message.size());
  crypto_auth_hmacsha256_final(&state, out(mac));
  return mac;
}

bool is_same_secret(std::string_view first, std::string_view second) {
  return !first.empty() && first.size() == second.size() &&
         sodium_memcmp(in(first), in(second), first.size()) == 0;
}

Sealer::Sealer(std::string key) : key_(std::move(key)) {
  start_sodium();
  require(key_.size() == crypto_secretbox_KEYBYTES, "a sealing key of 32 bytes");
}

std::string Sealer::seal(std::string_view plain, Random& random) const {
  const std::string nonce = random.bytes(crypto_secretbox_NONCEBYTES);
  std::string box(plain.size() + crypto_secretbox_MACBYTES, '\0');
  crypto_secretbox_easy(out(box), in(plain), plain.size(), in(nonce), in(key_));
  return to_base64(nonce + box);
}

Result<std::string> Sealer::open(std::string_view sealed) const {
  constexpr size_t kNonce = crypto_secretbox_NONCEBYTES;
  const std::string bytes = from_base64(sealed).value_or("");
  if (bytes.size() >= kNonce + crypto_secretbox_MACBYTES) {
    std::string plain(bytes.size() - kNonce - crypto_secretbox_MACBYTES, '\0');
    if (crypto_secretbox_open_easy(out(plain), in(bytes) + kNonce, bytes.size() - kNonce, in(bytes),
                                   in(key_)) == 0) {
      return plain;
    }
  }
  return internal("a stored secret does not open with this master key");
}

Signer::Signer(std::string_view seed) : secret_key_(crypto_sign_SECRETKEYBYTES, '\0') {
  start_sodium();
  require(seed.size() == crypto_sign_SEEDBYTES, "a signing seed of 32 bytes");
  std::string public_key(crypto_sign_PUBLICKEYBYTES, '\0');
  crypto_sign_seed_keypair(out(public_key), out(secret_key_), in(seed));
  public_key_ = to_base64(public_key);
}

std::string Signer::sign(std::string_view message) const {
  std::string signature(crypto_sign_BYTES, '\0');
  crypto_sign_detached(out(signature), nullptr, in(message), message.size(), in(secret_key_));
  return to_base64(signature);
}

bool is_signed(std::string_view message, std::string_view signature, std::string_view public_key) {
  start_sodium();
  const std::string mark = from_base64(signature).value_or("");
  const std::string key = from_base64(public_key).value_or("");
  return mark.size() == crypto_sign_BYTES && key.size() == crypto_sign_PUBLICKEYBYTES &&
         crypto_sign_verify_detached(in(mark), in(message), message.size(), in(key)) == 0;
}

}  // namespace crypto
}  // namespace sublet
