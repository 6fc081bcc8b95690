#include "gateway/passes.hpp"

namespace sublet::gateway {

// A change through the API recalls a pass at once. This bounds how late any other is seen.
constexpr Duration kPassLife = 5s;

struct Passes::Terms {
  Identity who;
  Percent discount;
  control::metering::Room room;
};

std::shared_ptr<Pass> Passes::find(const std::string& credential, Duration now) const {
  const auto found = passes_.find(credential);
  if (found == passes_.end() || found->second->expires_at <= now ||
      catalogue_.is_stale_for(found->second->who.tenant.org))
    return nullptr;
  return found->second;
}

void Passes::ask(const std::string& credential, Ask ask, Issued issued) {
  const auto [entry, is_new] = asking_.try_emplace(credential);
  entry->second.waiting.push_back(std::move(issued));
  if (!is_new) return;
  entry->second.ask = std::move(ask);
  read(credential);
}

void Passes::read(const std::string& credential) {
  Asking& asking = asking_.at(credential);
  asking.changed.clear();
  ++asking.readings;
  loop_.ask(
      [this, ask = asking.ask]() -> Result<Terms> {
        const Identity who = TRY(ask());
        const OrgId& org = who.tenant.org;
        return database_.read([&](Tx& tx) -> Result<Terms> {
          TRY(control::identity::check_standing(
              TRY(control::identity::organisation(tx, org.text()))));
          return Terms{
              who, TRY(control::inference::discount_of(tx, org)),
              TRY(control::metering::room_for_tokens(tx, teller_.gateway(), org, who.project))};
        });
      },
      [this, credential, mark = teller_.mark()](const Result<Terms>& terms) {
        issue(credential, terms, mark);
      });
}

void Passes::issue(const std::string& credential, const Result<Terms>& terms, int64_t mark) {
  const Asking& asking = asking_.at(credential);
  const bool is_overtaken = terms && asking.changed.contains(terms->who.tenant.org.text());
  if (is_overtaken && asking.readings < 3) return read(credential);
  Result<std::shared_ptr<Pass>> pass = nullptr;
  if (terms) {
    const Identity& who = terms->who;
    pass = passes_[credential] =
        std::make_shared<Pass>(who, terms->discount, teller_.purse_of(who.tenant.org, who.project),
                               pace_of(who.key + who.tenant.org.text()),
                               is_overtaken ? Duration() : monotonic_now() + kPassLife);
    Teller::learn(*(*pass)->purse, terms->room, mark);
  } else {
    pass = std::unexpected(terms.error());
  }
  const auto tell = [pass, waiting = std::move(asking_.extract(credential).mapped().waiting)] {
    for (const Issued& issued : waiting) issued(pass);
  };
  terms ? catalogue_.when_fresh_for(terms->who.tenant.org, tell) : tell();
}

std::shared_ptr<Pace> Passes::pace_of(const std::string& name) {
  std::shared_ptr<Pace>& pace = paces_[name];
  if (!pace) pace = std::make_shared<Pace>();
  return pace;
}

std::shared_ptr<Booking> Passes::book(Pass& pass, std::string_view model) {
  if (std::exchange(pass.generation, catalogue_.generation()) != catalogue_.generation())
    pass.bookings.clear();
  if (const auto known = pass.bookings.find(model); known != pass.bookings.end())
    return known->second;
  const std::shared_ptr<Pool> pool = catalogue_.find(pass.who.tenant, model);
  if (!pool) return nullptr;
  const OrgId& org = pass.who.tenant.org;
  const std::string salt =
      crypto::to_hex(crypto::hmac_sha256(pool->secrets.salt, org.text()).substr(0, 16));
  auto booking = std::make_shared<Booking>(pool, salt, std::hash<std::string>()(salt),
                                           pace_of(pool->spec.id.text() + org.text()));
  for (size_t index = 0; index < booking->tabs.size(); ++index) {
    const auto tier = static_cast<protocol::Tier>(index);
    const protocol::TokenPrices list = pool->spec.list_prices(tier);
    booking->tab(tier).use = {"",
                              org,
                              pass.who.project,
                              pass.who.key,
                              pool->spec.id,
                              pool->spec.name,
                              tier,
                              list.times(pass.discount.rest()),
                              list};
  }
  return pass.bookings[std::string(model)] = booking;
}

void Passes::recall(std::string_view org) {
  for (const auto& [credential, pass] : passes_) {
    if (pass->who.tenant.org.text() == org) pass->expires_at = {};
  }
  for (auto& [credential, asking] : asking_) asking.changed.emplace(org);
}

void Passes::tidy(Duration now) {
  std::erase_if(passes_, [&](const auto& each) { return each.second->expires_at <= now; });
  std::erase_if(paces_, [&](const auto& each) {
    return each.second.use_count() == 1 && each.second->is_idle(now);
  });
}

}  // namespace sublet::gateway
