#include "api/dispatcher.hpp"

#include <algorithm>

#include "api/idempotency.hpp"
#include "api/port_links.hpp"
#include "api/problems.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "net/gzip.hpp"
#include "protocol/lambda.hpp"

namespace sublet::api {
namespace {

// The values of the pattern's placeholders, if the path fits it.
std::optional<std::vector<std::string>> match(std::string_view pattern,
                                              std::span<const std::string> given) {
  std::vector<std::string> values;
  size_t start = 0;
  for (const std::string& part : given) {
    if (start > pattern.size()) return std::nullopt;
    const std::string_view wanted = pattern.substr(start, pattern.find('/', start) - start);
    start += wanted.size() + 1;
    if (wanted.starts_with('{') && !part.empty()) {
      values.push_back(part);
    } else if (wanted != part) {
      return std::nullopt;
    }
  }
  if (start <= pattern.size()) return std::nullopt;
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

// An idempotency key's reply is never shown to someone who may see less than its first sender.
std::string owner_of_reply(const Caller& caller) {
  return fmt::format("{} {} {}", principal_of(caller), caller.user ? caller.user->id : UserId(),
                     json::print(caller.access));
}

}  // namespace

struct Dispatcher::Exchange {
  Visit visit;
  const Route* route = nullptr;
  std::string_view name = "none";  // For metrics.
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
};

Dispatcher::Dispatcher(Listener listener, const Service& service, const Clock& clock, Gate gate)
    : listener_(listener),
      service_(service),
      routes_(routes_of(listener, service)),
      gatekeeper_(listener, service, clock, std::move(gate)) {}

bool Dispatcher::streams(const net::Request& request) const {
  return listener_ == Listener::tenant && is_for_a_port(service_.policy.site, request);
}

net::Response Dispatcher::handle(const net::Request& request) {
  const log::RequestScope scope(request.id);
  Exchange exchange{{service_.database, request, gatekeeper_.stranger(request)}};
  Result<net::Response> response = serve(exchange);
  if (response && response->wait && request.may_wait) return *std::move(response);
  if (!response && exchange.route != nullptr)
    log::succeeded(Auditor::record_failure(*exchange.route, exchange.visit, response.error()),
                   "audit a refusal");
  if (response) return conclude(exchange, *std::move(response));
  if (const auto& review = exchange.visit.review_shortage;
      review && response.error().kind == ErrorKind::conflict) {
    if (const auto shortage = review(); log::succeeded(shortage, "review a shortage"))
      return conclude(exchange, problem(request, response.error(), *shortage));
  }
  return conclude(exchange, problem(request, response.error()));
}

net::Response Dispatcher::refuse(const net::Request& request, const net::Refusal& refusal) {
  const log::RequestScope scope(request.id);
  return conclude({{service_.database, request, gatekeeper_.stranger(request)}},
                  problem(request, refusal));
}

Result<net::Response> Dispatcher::serve(Exchange& exchange) {
  Visit& visit = exchange.visit;
  const net::Request& request = visit.request;
  if (streams(request)) {
    exchange.name = "port";
    return serve_port(service_, gatekeeper_, request, visit.caller);
  }
  const Result<net::Target> target = net::parse_target(request.target);
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> other_methods;
  for (const Route& route : routes_.all()) {
    auto values = target ? match(route.path, target->path) : std::nullopt;
    if (values && route.method != method) other_methods.emplace_back(route.method);
    if (!values || route.method != method) continue;
    exchange.route = &route;
    exchange.name = route.about.name;
    visit.placeholders = *std::move(values);
    TRY(gatekeeper_.admit(request, route.about, visit.caller));
    return run(route, visit, *target);
  }
  return serve_unrouted(exchange, target, other_methods);
}

Result<net::Response> Dispatcher::serve_unrouted(Exchange& exchange,
                                                 const Result<net::Target>& target,
                                                 const std::vector<std::string>& other_methods) {
  const net::Request& request = exchange.visit.request;
  if (target && listener_ != Listener::agent &&
      (request.method == "GET" || request.method == "HEAD")) {
    if (auto file = service_.console.serve(request, *target, routes_.for_staff())) {
      exchange.name = "console";
      return *std::move(file);
    }
  }
  TRY(gatekeeper_.pace(exchange.visit.caller));
  TRY(target);
  if (other_methods.empty()) {
    return fail(ErrorKind::not_found, "no_such_route",
                "the {} listener has no route {}; /openapi.json lists its routes",
                name_of(listener_), text::printable(text::join(target->path, "/")));
  }
  const std::string allowed = text::join(other_methods, ", ");
  net::Response response =
      problem(request, net::Refusal{405, "method_not_allowed", "use " + allowed});
  response.headers["allow"] = allowed;
  return response;
}

Result<net::Response> Dispatcher::run(const Route& route, Visit& visit, const net::Target& target) {
  // Agents may be newer than the server, and so may Lambda's clients. Providers add parameters of
  // their own to redirects.
  const bool tolerant = listener_ == Listener::agent || route.about.status == 303 ||
                        route.path.starts_with(protocol::lambda::kRoot);
  const Route::Reader read = [&](void* input) -> Result<> {
    TRY(read_input(route, visit.request, target, input,
                   tolerant ? json::Reading::tolerant : json::Reading::request));
    if (route.about.trace == Trace::with_input)
      visit.trail.detail = json::write(*route.input, input, json::Writing::skip_empty);
    return {};
  };
  net::Response& response = visit.response;
  response.status = route.about.status;
  response.headers["content-type"] = route.about.media_type;
  if (!route.in_transaction) {
    visit.record = [&](Tx& tx) { return Auditor::record_change(tx, route, visit); };
    response.body = TRY(route.run(visit, nullptr, read));
    if (route.method == "GET" && route.about.trace == Trace::usual)
      TRY(auditor_.record_read(route, visit));
  } else if (route.method == "GET") {
    response.body =
        TRY(service_.database.read([&](Tx& tx) { return route.run(visit, &tx, read); }));
    TRY(auditor_.record_read(route, visit));
  } else {
    response.body = TRY(service_.database.write([&](Tx& tx) {
      return once(tx, service_.keys.sealer, owner_of_reply(visit.caller), visit.request,
                  [&]() -> Result<std::string> {
                    visit.trail = {};
                    visit.review_shortage = {};
                    std::string reply = TRY(route.run(visit, &tx, read));
                    TRY(Auditor::record_change(tx, route, visit, reply));
                    return reply;
                  });
    }));
  }
  if (route.about.compressed) net::compress(visit.request, response);
  return std::move(response);
}

net::Response Dispatcher::conclude(const Exchange& exchange, net::Response response) {
  const net::Request& request = exchange.visit.request;
  const Caller& caller = exchange.visit.caller;
  response.headers["x-request-id"] = request.id;
  response.headers["x-content-type-options"] = "nosniff";
  response.headers.try_emplace("cache-control", "no-store");
  response.headers.try_emplace("content-security-policy",
                               "default-src 'none'; frame-ancestors 'none'");
  const auto spent = std::chrono::steady_clock::now() - exchange.began;
  service_.metrics.count_request(name_of(listener_), exchange.name, response.status);
  service_.metrics.time_handler(name_of(listener_), std::chrono::duration<double>(spent).count());
  const bool routine =
      response.status < 400 && (caller.node || exchange.route == nullptr ||
                                request.target == "/healthz" || request.target == "/metrics");
  log::write(routine ? log::Level::debug : log::Level::info, "request",
             {{"listener", name_of(listener_)},
              {"method", text::printable(request.method, 20)},
              {"path", text::printable(request.target.substr(0, request.target.find('?')))},
              {"status", response.status},
              {"micros", spent / 1us},
              {"client", caller.client.address},
              {"caller", caller.credential()}});
  return response;
}

}  // namespace sublet::api
