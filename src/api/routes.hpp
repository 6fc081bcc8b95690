// A route is declared once. Parsing, authorisation, the audit log, the OpenAPI document and the
// authorisation test all come from the declaration.
#pragma once

#include <functional>
#include <variant>
#include "api/visit.hpp"
#include "base/json.hpp"
#include "protocol/envelope.hpp"
#include "store/paging.hpp"

namespace sublet::api {

SUBLET_ENUM(Listener, tenant, operator_, agent)

enum class Needs {
  nothing,  // Credentials are not looked at.
  anybody,  // They are optional.
  person,   // A browser that is fully signed in.
  staff_or_loopback,
  node_certificate,
};
using Requirement = std::variant<Needs, protocol::Permission>;

enum class Trace {
  usual,       // A change, or a read by staff of what is a tenant's.
  with_input,  // The same, and the input is kept. It must hold no secret.
  always,
  never,
};

// A reply that is not JSON.
struct Content {
  std::string body;
};

struct Route {
  struct About {
    std::string_view name;
    std::string_view summary;
    Requirement needs;
    int status = 200;
    Trace trace = Trace::usual;
    std::string_view media_type = "application/json";
    bool compressed = false;
    bool paced = true;
  };
  // Fills a value of the input's type from the request.
  using Reader = std::function<Result<>(void* input)>;

  // GET and DELETE take their input from the query string, and the others from a JSON body.
  bool takes_body() const { return method != "GET" && method != "DELETE"; }

  std::string_view method;
  std::string path;
  About about;
  const Shape* input;
  const Shape* output;  // Null for Content.
  bool in_transaction = true;
  std::function<Result<std::string>(Visit&, Tx*, const Reader&)> run;
};

class Routes {
 public:
  explicit Routes(Listener listener) : listener_(listener) {}

  // A handler is Result<Output>(Call&, const Input&), or the same with a Visit.
  template <class F>
  void add(std::string_view method, const std::string& path, const Route::About& about,
           const F& handler) {
    routes_.push_back(describe(handler, &F::operator()));
    routes_.back().method = method;
    routes_.back().path = path;
    routes_.back().about = about;
  }
  const std::vector<Route>& all() const { return routes_; }

  // For routes that tenants and staff both have.
  bool for_staff() const { return listener_ == Listener::operator_; }
  std::string v1(std::string_view path) const {
    return fmt::format("{}/v1{}", for_staff() ? "/operator" : "", path);
  }
  Requirement either(Requirement tenants, protocol::Permission staff) const {
    return for_staff() ? staff : tenants;
  }

 private:
  template <class F, class Output, class Context, class Input>
  static Route describe(const F& handler, Result<Output> (F::*)(Context&, const Input&) const) {
    constexpr bool kIsJson = !std::is_same_v<Output, Content>;
    constexpr bool kInTransaction = std::is_same_v<Context, Call>;
    Route route{.input = &shape_of<Input>(), .output = nullptr, .in_transaction = kInTransaction};
    if constexpr (kIsJson) route.output = &shape_of<Output>();
    route.run = [handler](Visit& visit, [[maybe_unused]] Tx* tx,
                          const Route::Reader& read) -> Result<std::string> {
      Input input{};
      TRY(read(&input));
      Output output;
      if constexpr (kInTransaction) {
        Call call{*tx, visit};
        output = TRY(handler(call, input));
      } else {
        output = TRY(handler(visit, input));
      }
      if constexpr (kIsJson) {
        return json::print(output);
      } else {
        return std::move(output.body);
      }
    };
    return route;
  }

  Listener listener_;
  std::vector<Route> routes_;
};

template <class Query>
Result<store::PageRequest> page_of(const Query& query) {
  store::PageRequest page{query.after.value_or(""), query.limit.value_or(100), query.newest_first};
  if (page.limit < 1 || page.limit > 1000) return invalid("limit: use 1 to 1000");
  return page;
}

// `view` turns a row into what the caller sees, or into a Result of that.
template <class Row, class View>
auto present(const store::PageOf<Row>& page, View view) {
  using Shown = std::invoke_result_t<View, const Row&>;
  constexpr auto unwrapped = [] {
    if constexpr (requires { typename Shown::error_type; }) {
      return typename Shown::value_type();
    } else {
      return Shown();
    }
  };
  using Item = decltype(unwrapped());
  return [&]() -> Result<protocol::Page<Item>> {
    protocol::Page<Item> shown{.next = page.next};
    for (const Row& row : page.rows)
      shown.items.push_back(TRY(Result<Item>(std::invoke(view, row))));
    return shown;
  }();
}

template <class Row>
Result<protocol::Page<Row>> present(store::PageOf<Row> page) {
  return protocol::Page<Row>{std::move(page.rows), std::move(page.next)};
}

// Has a browser save the reply.
inline Content attachment(Visit& visit, std::string_view file_name, std::string body) {
  visit.response.headers["content-disposition"] = fmt::format("attachment; filename={}", file_name);
  return {std::move(body)};
}
constexpr std::string_view kCsv = "text/csv; charset=utf-8";

}  // namespace sublet::api
