#include "gateway/gateway.hpp"

#include "base/log.hpp"
#include "control/audit/log.hpp"
#include "gateway/batch_desk.hpp"
#include "gateway/client.hpp"

namespace sublet::gateway {
namespace {

// Requests keep no timers of their own. Their deadlines are looked at this often.
constexpr Duration kTick = 200ms;

class Lanes final : public Gateway {
 public:
  Lanes(const Wiring& wiring, Spool spool)
      : hall_{wiring.loop,
              wiring.database,
              {wiring.policy, wiring.sealer},
              wiring.identify,
              {wiring.policy.inference.memory.count},
              {wiring.loop, wiring.database, wiring.policy, std::move(spool)},
              {wiring.loop,
               wiring.database,
               {wiring.policy, wiring.sealer},
               wiring.placer,
               wiring.dial,
               wiring.lead},
              wiring.lead} {}

  ~Lanes() override {
    hall_.catalogue.record_last_activity();
    log::succeeded(hall_.teller.close_books(), "post the last use of tokens");
  }

  Result<> start() {
    TRY(hall_.teller.close_books());
    hall_.loop.post([this] {
      hall_.catalogue.note_change("");
      tick();
    });
    return {};
  }

  bool takes(std::string_view method, std::string_view target) const override {
    if (!target.starts_with(protocol::kOpenAiRoot)) return false;
    const std::string_view path =
        target.substr(0, target.find('?')).substr(protocol::kOpenAiRoot.size());
    if (method == "POST") return operation_at(path) || path == "files";
    return method == "GET" &&
           (path == "models" || path.starts_with("models/") ||
            (path.starts_with("files/") && path.substr(5).ends_with("/content")));
  }

  void serve(std::shared_ptr<net::Wire> wire, const std::string& peer,
             std::function<void(bool)> leave) override {
    const auto place = clients_.emplace(clients_.end());
    const auto client = *place =
        std::make_shared<Client>(hall_, *this, std::move(wire), peer,
                                 [this, place, leave = std::move(leave)](bool is_usable) {
                                   clients_.erase(place);
                                   leave(is_usable);
                                 });
    client->start();
    if (is_winding_down_) client->wind_down();
  }

  void wind_down() override {
    is_winding_down_ = true;
    batches_.halt();
    for (const auto& client : all_clients()) client->wind_down();
  }

  void halt() override {
    halted_ = true;
    hall_.teller.halt();
    hall_.catalogue.halt();
    for (const auto& client : all_clients()) client->drop();
  }

  bool hear(std::string_view topic) override {
    if (topic.starts_with(control::inference::kModelsTopic)) {
      hall_.loop.post(
          [this, org = std::string(topic.substr(control::inference::kModelsTopic.size()))] {
            hall_.catalogue.note_change(org);
          });
    } else if (topic.starts_with(kLoadTopic)) {
      hall_.loop.post([this, told = std::string(topic)] { hall_.catalogue.hear_of_load(told); });
    } else if (topic == control::inference::kBatchesTopic) {
      hall_.loop.post([this] { batches_.wake(); });
    } else if (topic.starts_with(control::audit::kChangedTopic)) {
      hall_.loop.post(
          [this, org = std::string(topic.substr(control::audit::kChangedTopic.size()))] {
            hall_.passes.recall(org);
          });
    } else {
      return false;
    }
    return true;
  }

  std::string metrics() const override {
    const std::scoped_lock lock(mutex_);
    return metrics_;
  }

 private:
  // A copy, since a client may leave when it is called.
  std::vector<std::shared_ptr<Client>> all_clients() const {
    return {clients_.begin(), clients_.end()};
  }

  void tick() {
    if (halted_) return;
    const Duration now = monotonic_now();
    for (const auto& client : all_clients()) client->check_time(now);
    hall_.catalogue.tend(hall_.teller.gateway(), now);
    if (!is_winding_down_) batches_.tend(now);
    if (now - round_at_ >= 1s) {
      round_at_ = now;
      hall_.teller.make_round();
      hall_.passes.tidy(now);
      render_metrics();
      for (std::string* scratch : {&hall_.upward, &hall_.downward, &hall_.framed}) {
        if (scratch->capacity() > kMiB) std::string().swap(*scratch);
      }
    }
    hall_.loop.after(kTick, [this] { tick(); });
  }

  void render_metrics() {
    Exposition all;
    hall_.catalogue.add_metrics(all);
    const auto counter = [&](std::string_view name, std::string_view help, std::string_view label,
                             const auto& counts) {
      Exposition::Family& family = all.family("counter", name, help);
      for (const auto& [value, count] : counts)
        family.add({{label, fmt::format("{}", value)}}, count);
    };
    counter("sublet_inference_responses_total", "The gateway's responses.", "status",
            hall_.answers);
    counter("sublet_inference_tokens_total",
            "Tokens that were used. Cached ones are part of the input.", "class",
            std::map<std::string_view, int64_t>{{"input", hall_.tokens.input_tokens},
                                                {"cached", hall_.tokens.cached_tokens},
                                                {"output", hall_.tokens.output_tokens}});
    const std::scoped_lock lock(mutex_);
    metrics_ = all.text();
  }

  Hall hall_;
  BatchDesk batches_{hall_};
  std::list<std::shared_ptr<Client>> clients_;
  bool is_winding_down_ = false, halted_ = false;
  Duration round_at_{};
  mutable std::mutex mutex_;
  std::string metrics_;
};

}  // namespace

Result<std::unique_ptr<Gateway>> Gateway::open(const Wiring& wiring) {
  SystemRandom random;
  auto gateway =
      std::make_unique<Lanes>(wiring, TRY(Spool::open(wiring.spool, wiring.clock, random)));
  TRY(gateway->start());
  return gateway;
}

}  // namespace sublet::gateway
