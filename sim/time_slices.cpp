// How a simulated card spends its time: round robin among the processes that have work.
#include <algorithm>
#include <span>

#include "card.hpp"

namespace sim {
namespace {

// Our own figures, of the order that NVIDIA's cards are reported to have.
constexpr Nanoseconds kSlice = 2'000'000;
constexpr Nanoseconds kSwitch = 20'000;
constexpr Nanoseconds kSamplePeriod = 200'000'000;

class Runner {
 public:
  Runner(CardState& card, unsigned engine)
      : clients_(card.clients.data(), card.count), engine_(card.engines[engine]), number_(engine) {}

  // Returns the time for which a kernel ran.
  Nanoseconds run(Nanoseconds from, Nanoseconds to) {
    Nanoseconds busy = 0;
    while (from < to && choose()) {
      if (engine_.switch_left > 0) {
        const Nanoseconds step = std::min(engine_.switch_left, to - from);
        engine_.switch_left -= step;
        from += step;
        continue;
      }
      const Nanoseconds step = execute(from, std::min(engine_.slice_left, to - from));
      engine_.slice_left -= step;
      busy += step;
      from += step;
    }
    return busy;
  }

 private:
  bool has_work(size_t seat) const {
    return seat < clients_.size() && clients_[seat].engine == number_ &&
           clients_[seat].backlog() > 0;
  }

  bool choose() {
    if (engine_.slice_left > 0 && has_work(engine_.current)) return true;
    for (size_t offset = 1; offset <= clients_.size(); ++offset) {
      const size_t seat = (engine_.current + offset) % clients_.size();
      if (!has_work(seat)) continue;
      if (seat != engine_.current && clients_[seat].mps_percent == 0) engine_.switch_left = kSwitch;
      engine_.current = static_cast<uint8_t>(seat);
      engine_.slice_left = kSlice;
      return true;
    }
    return false;
  }

  // The clients of MPS run side by side, each on at most its percentage of the card.
  Nanoseconds execute(Nanoseconds from, Nanoseconds most) {
    const auto percent_of = [&](size_t seat) -> int64_t {
      if (clients_[engine_.current].mps_percent == 0) return seat == engine_.current ? 100 : 0;
      return has_work(seat) ? clients_[seat].mps_percent : 0;
    };
    int64_t whole = 0;
    for (size_t seat = 0; seat < clients_.size(); ++seat) whole += percent_of(seat);
    whole = std::max<int64_t>(whole, 100);
    for (size_t seat = 0; seat < clients_.size(); ++seat) {
      if (const int64_t percent = percent_of(seat); percent > 0)
        most = std::min(
            most, (std::min(clients_[seat].backlog(), kSlice) * whole + percent - 1) / percent);
    }
    for (size_t seat = 0; seat < clients_.size(); ++seat) {
      const int64_t percent = percent_of(seat);
      if (percent == 0) continue;
      clients_[seat].done += std::min(clients_[seat].backlog(), most * percent / whole);
      clients_[seat].ran_until = from + most;
    }
    return most;
  }

  std::span<Client> clients_;
  Engine& engine_;
  unsigned number_;
};

void take_sample(CardState& card) {
  const auto percent = [&](Nanoseconds now, Nanoseconds& before) {
    const Nanoseconds period = card.clock - card.sampled_at;
    return static_cast<uint8_t>(((now - std::exchange(before, now)) * 100 + period / 2) / period);
  };
  card.percent_busy = percent(card.busy, card.busy_at_sample);
  for (Client& client : std::span(card.clients.data(), card.count))
    client.percent_busy = percent(client.done, client.done_at_sample);
  card.sampled_at = card.clock;
}

}  // namespace

void CardState::advance(Nanoseconds now) {
  // A new card, or one from before a reboot.
  if (sampled_at <= 0 || sampled_at > clock || clock > now) clock = sampled_at = now;
  powered += now - clock;
  while (clock < now) {
    const bool idle = std::all_of(clients.begin(), clients.begin() + count,
                                  [](const Client& client) { return client.backlog() <= 0; });
    const Nanoseconds sample_due =
        std::max(sampled_at + kSamplePeriod, idle ? now - kSamplePeriod : clock);
    const Nanoseconds until = std::min(now, sample_due);
    for (unsigned engine = 0; !idle && engine < (mig ? kSlots : 1); ++engine)
      busy += Runner(*this, engine).run(clock, until) / (mig ? kSlots : 1);
    clock = until;
    if (clock == sample_due) take_sample(*this);
  }
}

}  // namespace sim
