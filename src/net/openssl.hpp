// Ownership and errors for OpenSSL's C interface. Private to net/.
#pragma once

#include <openssl/err.h>
#include <openssl/pem.h>

#include <memory>
#include <string_view>

#include <openssl/ssl.h>
#include "base/result.hpp"

namespace sublet::net {

template <class T, auto kFree>
struct Free {
  void operator()(T* object) const { kFree(object); }
};
template <class T, auto kFree>
using Owned = std::unique_ptr<T, Free<T, kFree>>;

using Bio = Owned<BIO, BIO_free_all>;

inline Bio bio_of(std::string_view bytes) {
  return Bio(BIO_new_mem_buf(bytes.empty() ? "" : bytes.begin(), static_cast<int>(bytes.size())));
}

// Without this, OpenSSL asks on the terminal when it meets encrypted PEM.
inline int no_password(char*, int, int, void*) { return 0; }

// The peer has it already, and reading a certificate is most of what a handshake costs.
inline void send_no_authority(SSL_CTX* context) {
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
}

inline std::unexpected<Error> openssl_failure(std::string_view action) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return internal("cannot {}: {}", action, reason == nullptr ? "no reason given" : reason);
}

}  // namespace sublet::net
