#include "planning/attribution.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace sublet::planning {
namespace {

using protocol::CardAccount;
using protocol::CardPart;
using protocol::CardReading;
using protocol::LeaseReading;
using protocol::PartKind;
using Amounts = std::vector<int64_t>;

int64_t sum(std::span<const int64_t> amounts) {
  return std::accumulate(amounts.begin(), amounts.end(), int64_t{0});
}

Amounts within(int64_t most, const Amounts& amounts) {
  return sum(amounts) > most ? apportion(most, amounts) : amounts;
}

// The driver's figures are read one after another, and need not agree. The card's own are believed.
std::vector<CardPart> divide_memory(const CardReading& card) {
  const int64_t driver = std::clamp<int64_t>(card.driver_bytes, 0, card.total_bytes);
  const int64_t in_use = std::clamp<int64_t>(card.used_bytes, 0, card.total_bytes - driver);
  Amounts used, idle;
  for (const LeaseReading& lease : card.leases) used.push_back(lease.used_bytes);
  used = within(in_use, used);
  for (size_t i = 0; i < used.size(); ++i)
    idle.push_back(std::max<int64_t>(card.leases[i].reserved_bytes - used[i], 0));
  const int64_t free = card.total_bytes - driver - in_use;
  idle = within(free, idle);

  std::vector<CardPart> parts;
  for (size_t i = 0; i < used.size(); ++i) {
    const LeaseId& lease = card.leases[i].lease;
    parts.push_back({.kind = PartKind::used, .lease = lease, .bytes = used[i]});
    parts.push_back({.kind = PartKind::reserved_idle, .lease = lease, .bytes = idle[i]});
  }
  parts.push_back({.kind = PartKind::unallocated, .bytes = free - sum(idle)});
  parts.push_back({.kind = PartKind::driver, .bytes = driver});
  parts.push_back({.kind = PartKind::unattributed, .bytes = in_use - sum(used)});
  return parts;
}

// Each part takes `total` × its weight / the weights' sum, and the last takes what is left.
void deal(std::span<CardPart> parts, int64_t CardPart::* field, int64_t total,
          const Amounts& weights) {
  const Amounts dealt = apportion(total, weights);
  for (size_t i = 0; i < parts.size(); ++i) parts[i].*field = dealt[i];
  parts.back().*field += total - sum(dealt);
}

}  // namespace

std::vector<int64_t> apportion(int64_t total, std::span<const int64_t> weights) {
  const int64_t whole = std::max<int64_t>(sum(weights), 1);
  Amounts parts(weights.size());
  int64_t weighed = 0, given = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    weighed += weights[i];
    const auto due = static_cast<int64_t>(static_cast<__int128>(total) * weighed / whole);
    parts[i] = due - std::exchange(given, due);
  }
  return parts;
}

CardAccount account_for(const CardReading& card, Duration span, int64_t energy_mj) {
  const int64_t percent = std::clamp(card.percent.value_or(0), 0, 100);
  CardAccount account{.uuid = card.uuid,
                      .index = card.index,
                      .bytes = card.total_bytes,
                      .observed_us = span / 1us,
                      .busy_us = span / 1us * percent / 100,
                      .energy_mj = energy_mj,
                      .parts = divide_memory(card)};
  Amounts bytes, busy(account.parts.size());
  for (const CardPart& part : account.parts) bytes.push_back(part.bytes);
  for (size_t i = 0; i < card.leases.size(); ++i)
    busy[2 * i] = std::clamp(card.leases[i].percent.value_or(0), 0, 100);
  busy = within(percent, busy);
  busy.back() = percent - sum(busy);
  deal(account.parts, &CardPart::memory_us, account.observed_us, bytes);
  deal(account.parts, &CardPart::busy_us, account.busy_us, busy);
  busy.back() += 100 - percent;
  deal(account.parts, &CardPart::energy_mj, energy_mj, busy);
  return account;
}

void add_to(std::vector<CardAccount>& accounts, const CardAccount& more) {
  const auto card = std::ranges::find(accounts, more.uuid, &CardAccount::uuid);
  if (card == accounts.end()) return accounts.push_back(more);
  card->index = more.index;
  card->bytes = more.bytes;
  card->observed_us += more.observed_us;
  card->busy_us += more.busy_us;
  card->energy_mj += more.energy_mj;
  std::map<std::pair<std::optional<LeaseId>, PartKind>, CardPart> parts;
  for (CardPart& part : card->parts) {
    part.bytes = 0;
    parts[{part.lease, part.kind}] = part;
  }
  for (const CardPart& part : more.parts) {
    const auto [known, is_new] = parts.try_emplace({part.lease, part.kind}, part);
    if (is_new) continue;
    known->second.bytes = part.bytes;
    known->second.memory_us += part.memory_us;
    known->second.busy_us += part.busy_us;
    known->second.energy_mj += part.energy_mj;
  }
  card->parts.clear();
  for (auto& [key, part] : parts) card->parts.push_back(std::move(part));
  std::ranges::rotate(card->parts, std::ranges::find_if(card->parts, [](const CardPart& part) {
                        return part.lease.has_value();
                      }));
}

void add_costs(CardAccount& account, Money price_per_gpu_hour) {
  int64_t time = 0;
  account.cost = Money();
  for (CardPart& part : account.parts) {
    time += part.memory_us;
    const Money due = price_per_gpu_hour.scaled(time, 1h / 1us);
    part.cost = due - *std::exchange(account.cost, due);
  }
}

const CardReading* card_named(std::span<const CardReading> cards, std::string_view device) {
  device = text::trim(device);
  device = device.substr(0, std::min(device.find("::"), device.find('/')));
  if (device.starts_with("MIG-GPU-")) device.remove_prefix(4);
  const auto card = std::ranges::find_if(cards, [&](const CardReading& each) {
    return device == each.uuid || device == std::to_string(each.index) ||
           device == fmt::format("nvidia{}", each.minor) ||
           std::ranges::any_of(each.leases,
                               [&](const LeaseReading& lease) { return lease.instance == device; });
  });
  return card == cards.end() ? nullptr : &*card;
}

}  // namespace sublet::planning
