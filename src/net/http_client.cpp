#include "net/http_client.hpp"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include "base/text.hpp"
#include "net/curl.hpp"
#include "net/framing.hpp"
#include "net/openssl.hpp"

namespace sublet::net {
namespace {

struct Download {
  Response response;
  size_t most_bytes;
  bool was_cut = false;
};

size_t take_body(char* bytes, size_t, size_t size, void* into) {
  auto& download = *static_cast<Download*>(into);
  download.was_cut = download.response.body.size() + size > download.most_bytes;
  if (download.was_cut) return 0;
  download.response.body.append(bytes, size);
  return size;
}

size_t take_header(char* bytes, size_t, size_t size, void* into) {
  const std::string_view line(bytes, size);
  Headers& headers = static_cast<Download*>(into)->response.headers;
  if (const size_t colon = line.find(':');
      colon != std::string_view::npos && headers.size() < 100) {
    headers[text::lower(line.substr(0, colon))] = text::trim(line.substr(colon + 1));
  }
  return size;
}

struct Guard {
  const ClientSettings& settings;
  bool refused = false;
};

// Sees the very address that is about to be dialled, so a name cannot change its answer in between.
curl_socket_t open_guarded(void* context, curlsocktype, curl_sockaddr* target) {
  auto& guard = *static_cast<Guard*>(context);
  const auto address = IpRange::of_socket(target->addr);
  if (address && guard.settings.may_connect(*address)) {
    return socket(target->family, target->socktype | SOCK_CLOEXEC, target->protocol);
  }
  guard.refused = true;
  return CURL_SOCKET_BAD;
}

void set_guard(Transfer& transfer, Guard& guard) {
  if (!guard.settings.may_connect) return;
  transfer.set(CURLOPT_OPENSOCKETFUNCTION, &open_guarded);
  transfer.set(CURLOPT_OPENSOCKETDATA, &guard);
}

std::unexpected<Error> not_allowed() {
  return fail(ErrorKind::forbidden, "address_not_allowed", "the host's address is not allowed");
}

struct Sink {
  const std::function<Result<>(std::string_view)>& take;
  Result<> outcome;
};

size_t pour(char* bytes, size_t, size_t size, void* into) {
  auto& sink = *static_cast<Sink*>(into);
  sink.outcome = sink.take({bytes, size});
  return sink.outcome ? size : 0;
}

void set_pem(Transfer& transfer, CURLoption option, std::string& pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  transfer.set(option, &blob);
}

CURLcode keep_authority_back(CURL*, void* context, void*) {
  if (std::string_view(curl_version_info(CURLVERSION_NOW)->ssl_version).starts_with("OpenSSL"))
    send_no_authority(static_cast<SSL_CTX*>(context));
  return CURLE_OK;
}

void set_route(Transfer& transfer, ClientSettings& settings, const std::string& target,
               StringList& route) {
  transfer.set(CURLOPT_URL, (settings.base_url + target).c_str());
  transfer.set(CURLOPT_TIMEOUT_MS, static_cast<long>(settings.timeout.count()));
  if (settings.connect_to) {
    route.add("::" + settings.connect_to->text());
    transfer.set(CURLOPT_CONNECT_TO, route.get());
  }
  if (settings.connect_to || settings.may_connect || settings.base_url.contains("//127.") ||
      settings.base_url.contains("//localhost")) {
    transfer.set(CURLOPT_PROXY, "");
  }
  if (!settings.pinned_key.empty())
    transfer.set(CURLOPT_PINNEDPUBLICKEY, ("sha256//" + settings.pinned_key).c_str());
  if (settings.unverified || !settings.pinned_key.empty()) {
    transfer.set(CURLOPT_SSL_VERIFYPEER, 0L);
    transfer.set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (settings.unverified || !settings.authority.empty()) {
    transfer.set(CURLOPT_CAINFO, nullptr);
    transfer.set(CURLOPT_CAPATH, nullptr);
  }
  if (!settings.authority.empty()) set_pem(transfer, CURLOPT_CAINFO_BLOB, settings.authority);
  if (settings.credential) {
    set_pem(transfer, CURLOPT_SSLCERT_BLOB, settings.credential->certificate);
    set_pem(transfer, CURLOPT_SSLKEY_BLOB, settings.credential->key);
    transfer.set(CURLOPT_SSL_CTX_FUNCTION, &keep_authority_back);
  }
}

std::unexpected<Error> unreachable(const ClientSettings& settings, const Transfer& transfer,
                                   CURLcode status) {
  const bool untrusted =
      status == CURLE_PEER_FAILED_VERIFICATION || status == CURLE_SSL_PINNEDPUBKEYNOTMATCH;
  return fail(ErrorKind::unavailable, untrusted ? "untrusted_server" : "unreachable",
              "cannot {} {}: {}", untrusted ? "trust" : "reach",
              settings.connect_to ? settings.connect_to->text() : settings.base_url,
              transfer.complaint(status));
}

// Moves bytes both ways between an open TLS connection and a socket that does not block.
class Splice {
 public:
  Splice(CURL* server, int local, std::string opening)
      : server_(server), local_(local), up_(std::move(opening)) {}

  void run(const std::stop_token& stop) {
    curl_socket_t remote = CURL_SOCKET_BAD;
    curl_easy_getinfo(server_, CURLINFO_ACTIVESOCKET, &remote);
    while (!stop.stop_requested() && !server_ended_ &&
           !(upgraded_ && local_ended_ && up_.empty())) {
      const bool moved_up = move_up();
      if (move_down() || moved_up) continue;
      const bool delivering = upgraded_ && !down_.empty();
      std::array<pollfd, 2> waits{waiting(remote, !delivering, !up_.empty()),
                                  waiting(local_, wants_local_input(), delivering)};
      poll(waits.data(), waits.size(), 1000);
    }
  }

 private:
  static pollfd waiting(int socket, bool input, bool output) {
    return {input || output ? socket : -1,
            static_cast<short>((input ? POLLIN : 0) | (output ? POLLOUT : 0))};
  }
  bool wants_local_input() const { return upgraded_ && !local_ended_ && up_.empty(); }

  bool move_up() {
    if (wants_local_input()) {
      const ssize_t size = recv(local_, buffer_.data(), buffer_.size(), 0);
      if (size < 0 && errno == EAGAIN) return false;
      local_ended_ = size <= 0;
      if (local_ended_) return true;
      up_.assign(buffer_.data(), size);
    }
    if (up_.empty()) return false;
    size_t sent = 0;
    const CURLcode status = curl_easy_send(server_, up_.data(), up_.size(), &sent);
    up_.erase(0, sent);
    server_ended_ = status != CURLE_OK && status != CURLE_AGAIN;
    return status != CURLE_AGAIN;
  }

  bool move_down() {
    if (upgraded_ && !down_.empty()) {
      const ssize_t sent = send(local_, down_.data(), down_.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno == EAGAIN) return false;
      // A program that has stopped reading may still have an answer to give.
      down_.erase(0, sent < 0 ? down_.size() : sent);
      return true;
    }
    size_t size = 0;
    const CURLcode status = curl_easy_recv(server_, buffer_.data(), buffer_.size(), &size);
    if (status == CURLE_AGAIN) return false;
    server_ended_ |= status != CURLE_OK || size == 0;
    down_.append(buffer_.data(), size);
    if (const size_t end = down_.find("\r\n\r\n"); !upgraded_ && end != std::string::npos) {
      upgraded_ = true;
      server_ended_ |= !down_.starts_with("HTTP/1.1 101");
      down_.erase(0, end + 4);
    }
    return true;
  }

  CURL* server_;
  int local_;
  std::string up_, down_;
  std::array<char, 16384> buffer_{};
  bool upgraded_ = false, server_ended_ = false, local_ended_ = false;
};

}  // namespace

HttpClient::HttpClient(ClientSettings settings)
    : settings_(std::move(settings)), pool_(new_connection_pool()) {}

Result<Response> HttpClient::send(const Request& request, const std::stop_token& stop) {
  if (settings_.prepare) settings_.prepare(settings_);
  Download download{.most_bytes = settings_.most_body_bytes};
  Guard guard{settings_};
  StringList headers, route;
  Transfer transfer(pool_);
  set_route(transfer, settings_, request.target, route);
  transfer.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  for (const auto& [name, value] : request.headers) {
    headers.add(fmt::format("{}: {}", name, text::printable(value, SIZE_MAX)));
  }
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  if (!request.body.empty() || request.method == "POST") {
    transfer.set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    transfer.set(CURLOPT_POSTFIELDS, request.body.data());
  }
  set_guard(transfer, guard);
  transfer.set(CURLOPT_WRITEFUNCTION, &take_body);
  transfer.set(CURLOPT_WRITEDATA, &download);
  transfer.set(CURLOPT_HEADERFUNCTION, &take_header);
  transfer.set(CURLOPT_HEADERDATA, &download);

  if (const CURLcode status = transfer.perform(stop); status != CURLE_OK && !download.was_cut) {
    return guard.refused ? not_allowed() : unreachable(settings_, transfer, status);
  }
  long status = 0;
  curl_easy_getinfo(transfer.handle(), CURLINFO_RESPONSE_CODE, &status);
  download.response.status = static_cast<int>(status);
  return std::move(download.response);
}

// Its errors leave the URL out, since that may hold a secret.
Result<> HttpClient::download(const std::function<Result<>(std::string_view)>& take,
                              const std::stop_token& stop) {
  Sink sink{take};
  Guard guard{settings_};
  StringList route;
  Transfer transfer(pool_);
  set_route(transfer, settings_, "", route);
  set_guard(transfer, guard);
  transfer.set(CURLOPT_FOLLOWLOCATION, 1L);
  transfer.set(CURLOPT_MAXREDIRS, 8L);
  transfer.set(CURLOPT_REDIR_PROTOCOLS, static_cast<long>(CURLPROTO_HTTP | CURLPROTO_HTTPS));
  transfer.set(CURLOPT_FAILONERROR, 1L);
  transfer.set(CURLOPT_LOW_SPEED_LIMIT, 10'000L);
  transfer.set(CURLOPT_LOW_SPEED_TIME, 60L);
  transfer.set(CURLOPT_WRITEFUNCTION, &pour);
  transfer.set(CURLOPT_WRITEDATA, &sink);
  const CURLcode status = transfer.perform(stop);
  if (status == CURLE_OK || !sink.outcome) return sink.outcome;
  if (guard.refused) return not_allowed();
  return fail(ErrorKind::unavailable, "unreachable", "it cannot be fetched: {}",
              transfer.complaint(status));
}

Result<> HttpClient::tunnel(const std::string& target, int socket, const std::stop_token& stop,
                            Headers headers) {
  StringList route;
  Transfer transfer(pool_);
  set_route(transfer, settings_, target, route);
  transfer.set(CURLOPT_CONNECT_ONLY, 1L);
  transfer.set(CURLOPT_TCP_KEEPALIVE, 1L);
  if (const CURLcode status = transfer.perform(stop); status != CURLE_OK)
    return unreachable(settings_, transfer, status);
  headers.insert({{"host", "tunnel"}, {"connection", "upgrade"}, {"upgrade", "tcp"}});
  const Request opening{.method = "GET", .target = target, .headers = std::move(headers)};
  Splice(transfer.handle(), socket, serialise_head(opening)).run(stop);
  return {};
}

}  // namespace sublet::net
