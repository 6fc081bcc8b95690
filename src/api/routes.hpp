// A route is declared once. Parsing, authorisation, the OpenAPI document and the authorisation
// test all come from the declaration.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "control/identity/api_keys.hpp"
#include "net/http.hpp"
#include "protocol/envelope.hpp"
#include "store/paging.hpp"

namespace sublet::api {

SUBLET_ENUM(Listener, tenant, operator_, agent)

enum class Needs {
  nothing,
  tenant_key,
  organisation_key,  // A tenant key that is not confined to a project.
  operator_key,
  operator_key_or_loopback,
  node_certificate,
};

struct Caller {
  std::optional<control::identity::ApiKey> key;
  std::optional<NodeId> node;
  std::string address;  // The client's, as trusted proxies report it.
};

// A request inside its transaction.
struct Call {
  control::identity::Tenant tenant() const { return {*caller.key->org, caller.key->project}; }
  // The value of the path's first {placeholder}.
  const std::string& id() const { return placeholders.front(); }
  // Holds the reply back, and runs the handler again when the topic is signalled.
  void wait_for(std::string topic) { wait = net::Wait{std::move(topic), 20s}; }

  Tx& tx;
  const Caller& caller;
  std::vector<std::string> placeholders;
  std::optional<net::Wait> wait;
};

// A reply that is not JSON.
struct PlainText {
  std::string body;
};

struct Route {
  struct About {
    std::string_view name;
    std::string_view summary;
    Needs needs;
    int status = 200;
  };
  // Fills a value of the input's type from the request.
  using Reader = std::function<Result<>(void* input)>;

  // GET and DELETE take their input from the query string, and the others from a JSON body.
  bool takes_body() const { return method != "GET" && method != "DELETE"; }

  std::string_view method;
  std::string_view path;
  About about;
  const Shape* input;
  const Shape* output;  // Null for PlainText.
  std::function<Result<std::string>(Call&, const Reader&)> run;
};

class Routes {
 public:
  // A handler is Result<Output>(Call&, const Input&).
  template <class F>
  void add(std::string_view method, std::string_view path, const Route::About& about,
           const F& handler) {
    routes_.push_back(describe(handler, &F::operator()));
    routes_.back().method = method;
    routes_.back().path = path;
    routes_.back().about = about;
  }

  const std::vector<Route>& all() const { return routes_; }

 private:
  template <class F, class Output, class Input>
  static Route describe(const F& handler, Result<Output> (F::*)(Call&, const Input&) const) {
    constexpr bool kPlain = std::is_same_v<Output, PlainText>;
    Route route{.input = &shape_of<Input>(), .output = nullptr};
    if constexpr (!kPlain) route.output = &shape_of<Output>();
    route.run = [handler](Call& call, const Route::Reader& read) -> Result<std::string> {
      Input input{};
      TRY(read(&input));
      Output output = TRY(handler(call, input));
      if constexpr (kPlain) {
        return std::move(output.body);
      } else {
        return json::print(output);
      }
    };
    return route;
  }

  std::vector<Route> routes_;
};

template <class Query>
Result<store::PageRequest> page_of(const Query& query) {
  store::PageRequest page{query.after.value_or(""), query.limit.value_or(100)};
  if (page.limit < 1 || page.limit > 1000) return invalid("limit: use 1 to 1000");
  return page;
}

// `view` turns a row into a Result of what the caller sees.
template <class Row, class View>
auto present(const store::PageOf<Row>& page, View view)
    -> Result<protocol::Page<typename std::invoke_result_t<View, const Row&>::value_type>> {
  protocol::Page<typename std::invoke_result_t<View, const Row&>::value_type> shown{.next =
                                                                                        page.next};
  for (const Row& row : page.rows) shown.items.push_back(TRY(std::invoke(view, row)));
  return shown;
}

template <class Row>
Result<protocol::Page<Row>> present(store::PageOf<Row> page) {
  return protocol::Page<Row>{std::move(page.rows), std::move(page.next)};
}

}  // namespace sublet::api
