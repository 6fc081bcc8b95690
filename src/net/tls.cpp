#include "net/tls.hpp"

#include <openssl/ssl.h>

#include <array>

#include "base/addresses.hpp"
#include "base/crypto.hpp"
#include "base/log.hpp"
#include "net/openssl.hpp"

namespace sublet::net {
namespace {

Owned<X509, X509_free> next_certificate(const Bio& pem) {
  return Owned<X509, X509_free>(PEM_read_bio_X509(pem.get(), nullptr, &no_password, nullptr));
}

Result<std::shared_ptr<SSL_CTX>> make_context(const Credential& credential,
                                              const std::string& client_authority) {
  std::shared_ptr<SSL_CTX> owned(SSL_CTX_new(TLS_method()), &SSL_CTX_free);
  SSL_CTX* context = owned.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  send_no_authority(context);

  const Bio chain = bio_of(credential.certificate);
  const auto leaf = next_certificate(chain);
  if (!leaf || SSL_CTX_use_certificate(context, leaf.get()) != 1) {
    return openssl_failure("read the certificate");
  }
  while (const auto link = next_certificate(chain)) SSL_CTX_add1_chain_cert(context, link.get());
  ERR_clear_error();
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(bio_of(credential.key).get(), nullptr, &no_password, nullptr));
  if (!key || SSL_CTX_use_PrivateKey(context, key.get()) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return openssl_failure("use the key with the certificate");
  }
  if (!client_authority.empty()) {
    const auto authority = next_certificate(bio_of(client_authority));
    if (!authority || X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) != 1) {
      return openssl_failure("trust the clients' authority");
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  }
  return owned;
}

}  // namespace

Result<TlsContext> TlsContext::make(TlsSettings settings) {
  TlsContext context(std::move(settings));
  TRY(context.refresh());
  return context;
}

Result<> TlsContext::refresh() {
  checked_at_ = monotonic_now();
  Credential offered = TRY(settings_.credential());
  if (context_ && offered.certificate == loaded_.certificate && offered.key == loaded_.key) {
    return {};
  }
  loaded_ = std::move(offered);
  auto context = TRY(make_context(loaded_, settings_.client_authority));
  if (std::exchange(context_, std::move(context))) log::info("certificate reloaded");
  return {};
}

ssl_st* TlsContext::new_connection() {
  if (monotonic_now() - checked_at_ >= 1s) log::succeeded(refresh(), "reload the certificate");
  return SSL_new(context_.get());
}

ssl_st* TlsContext::new_peer_connection(const std::string& name) {
  Owned<SSL, SSL_free> connection(new_connection());
  if (settings_.client_authority.empty() || !connection ||
      SSL_set1_host(connection.get(), name.c_str()) != 1)
    return nullptr;
  return connection.release();
}

ssl_st* new_client_connection(const std::string& host) {
  static const Owned<SSL_CTX, SSL_CTX_free> context = [] {
    Owned<SSL_CTX, SSL_CTX_free> made(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_min_proto_version(made.get(), TLS1_2_VERSION);
    SSL_CTX_set_verify(made.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_default_verify_paths(made.get());
    return made;
  }();
  Owned<SSL, SSL_free> connection(SSL_new(context.get()));
  if (!connection || SSL_set1_host(connection.get(), host.c_str()) != 1) return nullptr;
  if (!IpRange::parse(host)) SSL_set_tlsext_host_name(connection.get(), host.c_str());
  return connection.release();
}

ClientIdentity client_identity(ssl_st* connection) {
  X509* certificate = SSL_get0_peer_certificate(connection);
  if (certificate == nullptr || SSL_get_verify_result(connection) != X509_V_OK) return {};
  std::array<char, 128> name{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name.data(),
                            name.size());
  const Bio key(BIO_new(BIO_s_mem()));
  if (PEM_write_bio_X509_PUBKEY(key.get(), X509_get_X509_PUBKEY(certificate)) != 1) return {};
  char* bytes = nullptr;
  const size_t size = BIO_get_mem_data(key.get(), &bytes);
  return {name.data(), crypto::sha256_hex({bytes, size})};
}

}  // namespace sublet::net
