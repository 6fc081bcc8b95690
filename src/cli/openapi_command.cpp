// sublet openapi
#include "api/dispatcher.hpp"
#include "api/openapi.hpp"
#include "cli/commands.hpp"

namespace sublet::cli {
namespace {

// The routes are only described, so nothing behind them is opened.
Result<> print_openapi(const Given& given) {
  const SystemClock clock;
  SystemRandom random;
  store::Database database(nullptr, clock, random);
  const control::Policy policy;
  const control::identity::Keyring keys{crypto::Sealer(random.bytes(crypto::kKeyBytes)),
                                        crypto::Signer(random.bytes(crypto::kKeyBytes))};
  api::Metrics metrics;
  api::Dialler dialler;
  const api::Service service{database, policy, keys, metrics, dialler};
  const api::Listener listener = *TRY(given.get<api::Listener>("LISTENER"));
  fmt::print("{}\n",
             json::indent(api::openapi_document(listener, api::routes_of(listener, service)).text));
  return {};
}

}  // namespace

Command openapi_command() {
  return {"openapi",
          "Print a listener's OpenAPI document; needs no server",
          {argument("LISTENER", "tenant or operator")},
          &print_openapi};
}

}  // namespace sublet::cli
