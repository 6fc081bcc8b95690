#include "api/prober.hpp"

#include <future>

#include "connectors/probes.hpp"

namespace sublet::api {

control::market::Prober prober_for(store::Database& database, Dialler& dialler) {
  return [&](std::span<const control::market::ProbeTarget> targets) {
    constexpr Duration kPatience = 5s;
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    std::vector<Endpoint> addresses;
    std::map<size_t, std::future<Duration>> knocks;
    (void)database.read([&](Tx& tx) -> Result<> {
      for (size_t index = 0; index < targets.size(); ++index) {
        if (targets[index].address) continue;
        // A knock outlives this call if it is not answered.
        const auto answer = std::make_shared<std::promise<Duration>>();
        knocks[index] = answer->get_future();
        dialler.knock(tx, targets[index].node, [answer, began = monotonic_now()] {
          answer->set_value(monotonic_now() - began);
        });
      }
      return {};
    });
    addresses.reserve(targets.size());
    for (const auto& target : targets) addresses.push_back(target.address.value_or(Endpoint()));
    std::vector<std::optional<Duration>> answers = connectors::probe(addresses, kPatience);
    for (auto& [index, knock] : knocks) {
      if (knock.wait_until(deadline) == std::future_status::ready) answers[index] = knock.get();
    }
    return answers;
  };
}

}  // namespace sublet::api
