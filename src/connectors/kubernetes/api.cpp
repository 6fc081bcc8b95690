#include "connectors/kubernetes/api.hpp"

#include "base/text.hpp"

namespace sublet::connectors::kube {

Result<std::string> Api::send(const std::string& method, const std::string& path,
                              std::string body) {
  net::Request request{.method = method,
                       .target = path,
                       .headers = {{"accept", "application/json, */*"}},
                       .body = std::move(body)};
  if (!request.body.empty())
    request.headers["content-type"] =
        method == "PATCH" ? "application/merge-patch+json" : "application/json";
  if (!token_file_.empty())
    request.headers["authorization"] =
        fmt::format("Bearer {}", text::trim(TRY(host::read_file(token_file_))));
  net::Response response = TRY(client_.send(request));
  if (response.status / 100 == 2) return std::move(response.body);
  const ErrorKind kind = response.status == 404   ? ErrorKind::not_found
                         : response.status == 409 ? ErrorKind::conflict
                         : response.status == 429 ? ErrorKind::rate_limited
                                                  : ErrorKind::unavailable;
  return fail(
      kind, "kubernetes_refused", "the API server answered {} to {} {}: {}", response.status,
      method, path.substr(0, path.find('?')),
      text::printable(
          json::as_text(json::member_of(response.body, "message")).value_or(response.body), 300));
}

}  // namespace sublet::connectors::kube
