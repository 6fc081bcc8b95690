#include "net/certificates.hpp"

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/x509v3.h>

#include "base/addresses.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"
#include "net/openssl.hpp"

namespace sublet::net {
namespace {

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;
using SigningRequest = Owned<X509_REQ, X509_REQ_free>;

constexpr Duration kYear = 365 * 24h;

template <class Write>
Result<std::string> to_pem(Write write) {
  const Bio out(BIO_new(BIO_s_mem()));
  if (write(out.get()) != 1) return openssl_failure("write PEM text");
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(out.get(), &bytes);
  return std::string(bytes, size);
}

Result<Key> read_key(std::string_view pem) {
  Key key(PEM_read_bio_PrivateKey(bio_of(pem).get(), nullptr, &no_password, nullptr));
  if (!key) return openssl_failure("read a private key");
  return key;
}

Result<Key> requested_key(std::string_view pem) {
  const SigningRequest request(
      PEM_read_bio_X509_REQ(bio_of(pem).get(), nullptr, &no_password, nullptr));
  Key key(request ? X509_REQ_get_pubkey(request.get()) : nullptr);
  if (!key || X509_REQ_verify(request.get(), key.get()) != 1) {
    ERR_clear_error();
    return invalid("the certificate signing request is damaged");
  }
  return key;
}

std::vector<std::pair<int, std::string>> extensions_for(const Subject& subject) {
  if (subject.purpose == Purpose::authority) {
    return {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
            {NID_key_usage, "critical,keyCertSign,cRLSign"},
            {NID_subject_key_identifier, "hash"}};
  }
  std::vector<std::pair<int, std::string>> extensions{
      {NID_basic_constraints, "critical,CA:FALSE"},
      {NID_key_usage, "critical,digitalSignature"},
      {NID_authority_key_identifier, "keyid"},
      {NID_ext_key_usage, subject.purpose == Purpose::peer     ? "serverAuth,clientAuth"
                          : subject.purpose == Purpose::server ? "serverAuth"
                                                               : "clientAuth"}};
  std::vector<std::string> hosts;
  hosts.reserve(subject.hosts.size());
  for (const std::string& host : subject.hosts) {
    hosts.push_back((IpRange::parse(host) ? "IP:" : "DNS:") + host);
  }
  if (!hosts.empty()) extensions.emplace_back(NID_subject_alt_name, text::join(hosts, ","));
  return extensions;
}

// Certificates begin this much early, for nodes whose clocks are behind.
constexpr Duration kBackdating = 24h;

Result<std::pair<Time, Time>> life_of(std::string_view pem) {
  const Certificate certificate(
      PEM_read_bio_X509(bio_of(pem).get(), nullptr, &no_password, nullptr));
  std::tm from{}, to{};
  if (!certificate || ASN1_TIME_to_tm(X509_get0_notBefore(certificate.get()), &from) != 1 ||
      ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &to) != 1)
    return openssl_failure("read a certificate");
  return std::pair(Time(1s * timegm(&from)) + kBackdating, Time(1s * timegm(&to)));
}

// With no issuer, the certificate is its own.
Result<std::string> sign(EVP_PKEY* key, const Subject& subject, X509* issuer, EVP_PKEY* issuer_key,
                         Time now) {
  const Certificate owned(X509_new());
  X509* certificate = owned.get();
  if (issuer == nullptr) issuer = certificate;
  const Owned<BIGNUM, BN_free> serial(BN_new());
  const auto seconds = [](Time time) { return time.time_since_epoch() / 1s; };
  const Duration life =
      subject.life.value_or((subject.purpose == Purpose::authority ? 20 : 10) * kYear);
  const auto add_name = [&](const char* part, const std::string& name) {
    return X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), part, MBSTRING_UTF8,
                                      reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                      0) == 1;
  };
  bool made =
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
      BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
      ASN1_TIME_set(X509_getm_notBefore(certificate), seconds(now - kBackdating)) != nullptr &&
      ASN1_TIME_set(X509_getm_notAfter(certificate), seconds(now + life)) != nullptr &&
      (subject.group.empty() || add_name("O", subject.group)) && add_name("CN", subject.name) &&
      X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1 &&
      X509_set_pubkey(certificate, key) == 1;
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions_for(subject)) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    made = made && extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  }
  if (!made || X509_sign(certificate, issuer_key, EVP_sha256()) <= 0) {
    return openssl_failure("make a certificate");
  }
  return to_pem([&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

}  // namespace

Result<std::string> make_key() {
  const Key key(EVP_EC_gen("P-256"));
  if (!key) return openssl_failure("make a key");
  return to_pem([&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

Result<std::string> public_half_of(std::string_view key) {
  const Key whole = TRY(read_key(key));
  return to_pem([&](BIO* out) { return PEM_write_bio_PUBKEY(out, whole.get()); });
}

Result<std::string> public_point_of(std::string_view key) {
  std::string point(65, '\0');
  size_t size = 0;
  if (EVP_PKEY_get_octet_string_param(TRY(read_key(key)).get(), OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY,
                                      reinterpret_cast<unsigned char*>(point.data()), point.size(),
                                      &size) != 1 ||
      size != point.size())
    return openssl_failure("read a P-256 key");
  return point;
}

Result<std::string> make_signing_request(std::string_view key) {
  const Key own = TRY(read_key(key));
  const SigningRequest request(X509_REQ_new());
  if (X509_REQ_set_pubkey(request.get(), own.get()) != 1 ||
      X509_REQ_sign(request.get(), own.get(), EVP_sha256()) <= 0) {
    return openssl_failure("make a signing request");
  }
  return to_pem([&](BIO* out) { return PEM_write_bio_X509_REQ(out, request.get()); });
}

Result<std::string> requested_key_digest(std::string_view request) {
  const Key key = TRY(requested_key(request));
  return crypto::sha256_hex(
      TRY(to_pem([&](BIO* out) { return PEM_write_bio_PUBKEY(out, key.get()); })));
}

bool is_due_for_renewal(std::string_view certificate, Time now) {
  const auto life = life_of(certificate);
  return !life || now >= life->first + (life->second - life->first) / 3;
}

Result<Time> expiry_of(std::string_view certificate) { return TRY(life_of(certificate)).second; }

Result<Credential> make_authority(std::string_view name, Time now) {
  Credential authority{.key = TRY(make_key())};
  const Key key = TRY(read_key(authority.key));
  const Subject subject{.name = std::string(name), .purpose = Purpose::authority};
  authority.certificate = TRY(sign(key.get(), subject, nullptr, key.get(), now));
  return authority;
}

Result<std::string> certify(const Credential& authority, std::string_view request,
                            const Subject& subject, Time now) {
  const Certificate issuer(
      PEM_read_bio_X509(bio_of(authority.certificate).get(), nullptr, &no_password, nullptr));
  if (!issuer) return openssl_failure("read the authority's certificate");
  const Key key = TRY(requested_key(request));
  const Key issuer_key = TRY(read_key(authority.key));
  return sign(key.get(), subject, issuer.get(), issuer_key.get(), now);
}

Result<Credential> make_credential(const Credential& authority, const Subject& subject, Time now) {
  Credential credential{.key = TRY(make_key())};
  credential.certificate =
      TRY(certify(authority, TRY(make_signing_request(credential.key)), subject, now));
  return credential;
}

}  // namespace sublet::net
