#include "api/dispatcher.hpp"

#include <algorithm>

#include "api/idempotency.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace sublet::api {
namespace {

// The values of the pattern's placeholders, if the path fits it.
std::optional<std::vector<std::string>> match(std::string_view pattern,
                                              std::span<const std::string> given) {
  const auto wanted = text::split(pattern, '/');
  if (wanted.size() != given.size()) return std::nullopt;
  std::vector<std::string> values;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].starts_with('{') && !given[i].empty()) {
      values.emplace_back(given[i]);
    } else if (wanted[i] != given[i]) {
      return std::nullopt;
    }
  }
  return values;
}

Result<> read_query(const net::Target& target, const Shape& shape, void* input,
                    json::Reading reading) {
  for (const auto& [name, value] : target.query) {
    const auto field = std::ranges::find(shape.fields, name, &Shape::Field::name);
    if (field == shape.fields.end()) {
      if (reading == json::Reading::tolerant) continue;
      return fail(ErrorKind::invalid, "unknown_field", "{}: this route has no such parameter",
                  text::printable(name));
    }
    const Shape& held = *field->shape;
    TRY(about(name, held.kind == Shape::Kind::optional
                        ? held.element->from_text(held.add(field->locate(input), {}), value)
                        : held.from_text(field->locate(input), value)));
  }
  return {};
}

Result<> read_input(const Route& route, const net::Request& request, const net::Target& target,
                    void* input, json::Reading reading) {
  if (!route.takes_body()) return read_query(target, *route.input, input, reading);
  TRY(read_query(target, shape_of<protocol::Nothing>(), nullptr, reading));
  const std::string body = text::from_saved_file(request.body);
  return json::read(text::trim(body).empty() ? "{}" : body, *route.input, input, reading);
}

int status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid:
      return 400;
    case ErrorKind::unauthenticated:
      return 401;
    case ErrorKind::unpaid:
      return 402;
    case ErrorKind::forbidden:
      return 403;
    case ErrorKind::not_found:
      return 404;
    case ErrorKind::conflict:
    case ErrorKind::contention:
      return 409;
    case ErrorKind::rate_limited:
      return 429;
    case ErrorKind::unavailable:
      return 503;
    case ErrorKind::internal:
      break;
  }
  return 500;
}

net::Response problem(const net::Request& request, const net::Refusal& refusal) {
  net::Response response{.status = refusal.status,
                         .headers = {{"content-type", "application/problem+json"}},
                         .body = json::print(protocol::Problem{
                             .title = std::string(net::reason_phrase(refusal.status)),
                             .status = refusal.status,
                             .code = refusal.code,
                             .detail = refusal.detail,
                             .request_id = request.id})};
  if (refusal.status == 401) response.headers["www-authenticate"] = "Bearer";
  if (refusal.status == 429 || refusal.status == 503) response.headers["retry-after"] = "1";
  return response;
}

// What went wrong inside the server is for its log, not for the caller.
net::Response problem(const net::Request& request, const Error& error) {
  const int status = status_of(error.kind);
  if (status < 500) return problem(request, net::Refusal{status, error.code, error.detail});
  log::error("a request failed", {{"error", error.detail}});
  return problem(
      request,
      net::Refusal{status, error.code,
                   fmt::format("the server {}; try again, and give the operator the id {} "
                               "if it goes on",
                               status == 503 ? "cannot use its database" : "failed", request.id)});
}

}  // namespace

struct Dispatcher::Exchange {
  const net::Request& request;
  const Route* route = nullptr;
  Caller caller;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
};

Dispatcher::Dispatcher(Listener listener, const Service& service, const Clock& clock, Gate gate)
    : listener_(listener),
      service_(service),
      routes_(routes_of(listener, service)),
      gatekeeper_(service.database, clock, std::move(gate)) {}

net::Response Dispatcher::handle(const net::Request& request) {
  const log::RequestScope scope(request.id);
  Exchange exchange{request};
  Result<net::Response> response = serve(exchange);
  if (response && response->wait && request.may_wait) return *std::move(response);
  return conclude(exchange, response ? *std::move(response) : problem(request, response.error()));
}

net::Response Dispatcher::refuse(const net::Request& request, const net::Refusal& refusal) {
  const log::RequestScope scope(request.id);
  return conclude({.request = request, .caller = {.address = request.peer_address}},
                  problem(request, refusal));
}

Result<net::Response> Dispatcher::serve(Exchange& exchange) {
  const net::Request& request = exchange.request;
  const Result<net::Target> target = net::parse_target(request.target);
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> placeholders, other_methods;
  for (const Route& route : routes_.all()) {
    auto values = target ? match(route.path, target->path) : std::nullopt;
    if (values && route.method != method) other_methods.emplace_back(route.method);
    if (!values || route.method != method) continue;
    exchange.route = &route;
    placeholders = *std::move(values);
  }
  const Route* route = exchange.route;
  TRY(gatekeeper_.admit(request, route == nullptr ? Needs::nothing : route->about.needs,
                        exchange.caller));
  TRY(target);
  if (route == nullptr && other_methods.empty()) {
    return fail(ErrorKind::not_found, "no_such_route",
                "the {} listener has no route {}; /openapi.json lists its routes",
                name_of(listener_), text::printable(text::join(target->path, "/")));
  }
  if (route == nullptr) {
    const std::string allowed = text::join(other_methods, ", ");
    net::Response response =
        problem(request, net::Refusal{405, "method_not_allowed", "use " + allowed});
    response.headers["allow"] = allowed;
    return response;
  }

  const Route::Reader read = [&](void* input) {
    return read_input(
        *route, request, *target, input,
        listener_ == Listener::agent ? json::Reading::tolerant : json::Reading::request);
  };
  const Caller& caller = exchange.caller;
  const std::string principal =
      principal_of(caller) + (caller.key && caller.key->project ? caller.key->project->text() : "");
  net::Response response{.status = route->about.status};
  response.headers["content-type"] =
      route->output == nullptr ? "text/plain; version=0.0.4; charset=utf-8" : "application/json";
  TRY(service_.database.run(method == "GET" ? store::Access::read_only : store::Access::read_write,
                            [&](Tx& tx) -> Result<> {
                              Call call{tx, caller, placeholders};
                              response.body = TRY(once(tx, service_.keys.sealer, principal, request,
                                                       [&] { return route->run(call, read); }));
                              response.wait = call.wait;
                              return {};
                            }));
  return response;
}

net::Response Dispatcher::conclude(const Exchange& exchange, net::Response response) {
  const auto& [request, route, caller, began] = exchange;
  response.headers["x-request-id"] = request.id;
  response.headers["cache-control"] = "no-store";
  response.headers["x-content-type-options"] = "nosniff";
  const auto spent = std::chrono::steady_clock::now() - began;
  service_.metrics.count_request(name_of(listener_), route == nullptr ? "none" : route->about.name,
                                 response.status);
  service_.metrics.time_handler(name_of(listener_), std::chrono::duration<double>(spent).count());
  const bool routine =
      response.status < 400 && route != nullptr &&
      (caller.node || request.target == "/healthz" || request.target == "/metrics");
  log::write(
      routine ? log::Level::debug : log::Level::info, "request",
      {{"listener", name_of(listener_)},
       {"method", text::printable(request.method, 20)},
       {"path", text::printable(request.target.substr(0, request.target.find('?')))},
       {"status", response.status},
       {"micros", spent / 1us},
       {"client", caller.address},
       {"caller", caller.key ? caller.key->id.text() : caller.node.value_or(NodeId()).text()}});
  return response;
}

}  // namespace sublet::api
