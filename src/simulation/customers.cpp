#include "simulation/customers.hpp"

#include "protocol/billing.hpp"
#include "protocol/envelope.hpp"
#include "protocol/invoices.hpp"
#include "protocol/offers.hpp"
#include "protocol/support.hpp"

namespace sublet::simulation {
namespace {

using protocol::Term;

std::string lease_path(const LeaseId& lease, std::string_view more = {}) {
  return fmt::format("/v1/leases/{}{}", lease, more);
}

}  // namespace

Result<> Customers::open_offers() {
  const Money price = world_.scenario.price;
  protocol::NewOffer offer{.id = std::string(kOffer),
                           .gpu_model = "H100",
                           .price_per_gpu_hour = price,
                           .disk_gib_per_gpu = 200,
                           .terms = {{Term::interruptible, price.scaled(4, 10, 6)},
                                     {Term::days_3, price.scaled(9, 10, 6)}},
                           .confirm_prices = true,
                           .service_level = world_.scenario.service_level};
  TRY(post_as_staff<protocol::Offer>(world_, "/offers", offer));
  for (const auto isolation : {protocol::Isolation::cooperative, protocol::Isolation::team}) {
    offer.id = fmt::format("{}-{}", kOffer, name_of(isolation));
    offer.isolation = isolation;
    offer.billed_by = isolation == protocol::Isolation::team ? protocol::BillingUnit::minute
                                                             : protocol::BillingUnit::second;
    TRY(post_as_staff<protocol::Offer>(world_, "/offers", offer));
  }
  return {};
}

Result<> Customers::open_account(const std::string& name) {
  const auto [org, client] = TRY(world_.open_account(name));
  customers_.push_back({org, client});
  using namespace std::string_literals;
  world_.witness.ssh_keys[org] =
      "ssh-ed25519 " + crypto::to_base64("\0\0\0\x0bssh-ed25519\0\0\0\x20"s + dice_.bytes(32));
  return {};
}

Duration Customers::mean_life() const {
  const Mode mode = world_.scenario.mode;
  return mode == Mode::stress ? 4h : mode == Mode::trace ? 30 * 24h : 4 * 24h;
}

// So that the GPUs which are asked for come to the scenario's demand.
Duration Customers::mean_gap() const {
  const int64_t eighths_of_an_order = world_.scenario.mode == Mode::trace ? 64 : 25;
  const int64_t wanted = (world_.scenario.nodes + 2 * world_.scenario.suppliers) * kGpusPerNode *
                         Eighths::kPerGpu * world_.scenario.demand.millionths / Percent::kWhole;
  return mean_life() * eighths_of_an_order / std::max<int64_t>(wanted, 1);
}

Result<> Customers::open() {
  TRY(open_offers());
  for (int64_t number = 1; number <= std::clamp<int64_t>(world_.scenario.nodes / 2, 3, 100);
       ++number)
    TRY(open_account(fmt::format("simulated-{}", number)));
  for (int64_t count = mean_life() / mean_gap(); count > 0; --count)
    world_.agenda.after(dice_.between(1s, 20min), [this] { order(dice_.pick(customers_)); });
  arrive();
  seek_support();
  dispute_an_invoice();
  return {};
}

void Customers::arrive() {
  world_.agenda.after(dice_.around(mean_gap()), [this] {
    if (world_.is_calm) return;
    order(dice_.pick(customers_));
    arrive();
  });
}

protocol::LeaseOrder Customers::choose_order() {
  protocol::LeaseOrder order{.offer = std::string(kOffer),
                             .gpus = Eighths::gpus(kGpusPerNode),
                             .image = "example.com/simulated/job"};
  if (dice_.percent(60)) order.on_fault = protocol::OnFault::replace;
  if (world_.scenario.mode == Mode::trace) return order;
  if (world_.scenario.suppliers > 0 &&
      dice_.roll(world_.scenario.nodes + 2 * world_.scenario.suppliers) >= world_.scenario.nodes)
    return shop_around(std::move(order));
  const int64_t kind = dice_.roll(100);
  if (kind < 25) {
    *order.offer += kind < 15 ? "-cooperative" : "-team";
    order.gpus = {1 + dice_.roll(4)};
  } else if (kind < 32) {
    order.nodes = 2;
  } else if (kind < 88) {
    order.gpus = Eighths::gpus(int64_t{1} << dice_.roll(3));
  }
  if (dice_.percent(30)) order.wait = 2h;
  if (dice_.percent(10)) order.term = Term::interruptible;
  if (kind >= 25 && dice_.percent(10)) order.term = Term::days_3;
  if (kind >= 25 && world_.is_hostile() && dice_.percent(8)) {
    order.term = std::nullopt;
    order.wait.reset();
    order.starts_at =
        std::chrono::floor<std::chrono::minutes>(world_.agenda.now() + dice_.between(20min, 3h));
    order.ends_at = *order.starts_at + 2h;
  }
  return order;
}

// Some go straight to a listing, with a bid that may be below its floor.
protocol::LeaseOrder Customers::shop_around(protocol::LeaseOrder order) {
  order.gpus = Eighths::gpus(int64_t{1} << dice_.roll(3));
  if (dice_.percent(45)) order.bid = world_.scenario.price.scaled(5 + dice_.roll(60), 100, 2);
  if (const auto& asks = world_.witness.asks; !asks.empty() && dice_.percent(40)) {
    order.offer = std::next(asks.begin(), dice_.roll(std::ssize(asks)))->first.text();
    if (order.bid) order.term = Term::interruptible;
    return order;
  }
  order.offer.reset();
  order.needs = {.gpu_model = dice_.percent(60) ? "4090" : "H100"};
  return order;
}

// Each pays in for the lease first. Under stress some pay too little, and run out.
void Customers::order(const Customer& customer) {
  protocol::LeaseOrder wanted = choose_order();
  wanted.ssh_public_key = world_.witness.ssh_keys[customer.org];
  // Only under stress is a term ended early, for its fee.
  const Duration life =
      wanted.term == Term::days_3 && !world_.is_hostile() ? 75h : 5min + dice_.around(mean_life());
  const Duration paid_for =
      world_.is_hostile() && &customer == &customers_.back()
          ? life / 3
          : std::max<Duration>(life, wanted.term == Term::days_3 ? 72h : 0h) + 4h;
  const Money cost =
      world_.scenario.price.scaled(wanted.gpus.count * wanted.nodes.value_or(1) * (paid_for / 1min),
                                   Eighths::kPerGpu * 60, 0) +
      Money::of(1);
  const auto place = [this, &customer, wanted, life] {
    if (world_.is_calm) return;
    world_.server.send(customer.client, "POST", "/v1/leases", json::print(wanted),
                       [this, &customer, life](const Result<std::string>& reply) {
                         if (!reply) return;
                         const LeaseId lease = json::parse<protocol::Lease>(*reply)->id;
                         world_.witness.orders[customer.org].insert(lease);
                         live(customer, lease, life);
                       });
  };
  const auto balance = json::parse<protocol::Balance>(
      world_.server.call(customer.client, "GET", "/v1/balance").value_or(""));
  const Money needed = balance ? cost +
                                     balance->spend_per_hour.scaled(
                                         &customer == &customers_.back() && world_.is_hostile()
                                             ? 0
                                             : 3 * (mean_life() / 1h),
                                         1, 0) -
                                     balance->available.rounded(0)
                               : cost;
  if (needed <= Money()) return place();
  world_.server.send(world_.staff, "POST",
                     fmt::format("/operator/v1/organisations/{}/credits", customer.org),
                     json::print(protocol::NewCredit{needed, "Simulated prepayment"}),
                     [this, &customer, needed, place](const Result<std::string>& reply) {
                       if (reply) world_.witness.credits[customer.org] += needed;
                       place();
                     });
}

void Customers::live(const Customer& customer, const LeaseId& lease, Duration life) {
  world_.agenda.after(life, [this, &customer, lease] {
    world_.server.send(customer.client, "DELETE", lease_path(lease, "?end_term=true"));
    if (world_.scenario.suppliers == 0) return;
    // Those that took its place when its host vanished.
    for (const LeaseId& heir :
         world_.server.database()
             .read([&](Tx& tx) {
               return tx.select<LeaseId>(
                   "SELECT id FROM leases WHERE ended_at IS NULL AND org = ? AND name LIKE (SELECT "
                   "name FROM leases WHERE id = ?) || '-%' ORDER BY id",
                   customer.org, lease);
             })
             .value_or(std::vector<LeaseId>()))
      world_.server.send(customer.client, "DELETE", lease_path(heir));
  });
  if (!world_.is_hostile()) return;
  for (int64_t count = dice_.roll(3); count > 0; --count)
    world_.agenda.after(dice_.between(1s, life),
                        [this, &customer, lease] { meddle(customer, lease); });
  world_.agenda.after(dice_.between(1s, life), [this, &customer, lease] { pry(customer, lease); });
}

// Many of these are refused, as they come at the wrong moment.
void Customers::meddle(const Customer& customer, const LeaseId& lease) {
  Server& server = world_.server;
  const int64_t kind = dice_.roll(5);
  if (kind == 0)
    return server.send(customer.client, "POST", lease_path(lease, "/reset-gpus"), "{}");
  if (kind == 1)
    return server.send(customer.client, "POST", lease_path(lease, "/replace"),
                       json::print(protocol::Replacement{dice_.percent(50)}));
  server.send(customer.client, "POST", lease_path(lease, "/stop"), "{}");
  world_.agenda.after(dice_.around(30min), [&server, &customer, lease] {
    server.send(customer.client, "POST", lease_path(lease, "/start"), "{}");
  });
}

void Customers::pry(const Customer& customer, const LeaseId& lease) {
  const Customer& other = dice_.pick(customers_);
  if (&other == &customer) return;
  for (const std::string& target :
       {lease_path(lease), lease_path(lease, "/receipts"), lease_path(lease, "/timeline"),
        fmt::format("/v1/leases?search={}", lease), fmt::format("/v1/outages?lease={}", lease)}) {
    const auto reply = world_.server.call(other.client, "GET", target);
    if (reply && (!target.contains('?') || reply->contains(lease.text())))
      world_.witness.accuse(Promise::never_visible_to_a_neighbour, "{} can read {}", other.org,
                            target);
  }
}

// The rates of these two are made up, so that the operations figures have something to count.
void Customers::seek_support() {
  world_.agenda.after(dice_.around(30 * 24h / std::ssize(customers_)), [this] {
    if (world_.is_calm) return;
    seek_support();
    world_.server.send(
        dice_.pick(customers_).client, "POST", "/v1/tickets",
        json::print(
            protocol::NewTicket{"A simulated question", "The simulator opened this ticket."}),
        [this](const Result<std::string>& reply) {
          if (!reply) return;
          const std::string path = fmt::format(
              "/operator/v1/tickets/{}", json::parse<protocol::TicketThread>(*reply)->ticket.id);
          world_.server.send(world_.staff, "POST", path + "/time",
                             json::print(protocol::TimeSpent{5 + dice_.roll(60)}));
          world_.server.send(world_.staff, "POST", path + "/milestones",
                             json::print(protocol::TicketMilestone{protocol::Milestone::resolved}));
        });
  });
}

void Customers::dispute_an_invoice() {
  world_.agenda.after(dice_.around(250 * 24h / std::ssize(customers_)), [this] {
    if (world_.is_calm) return;
    dispute_an_invoice();
    const Customer& customer = dice_.pick(customers_);
    const auto invoices = world_.server.database().read([&](Tx& tx) {
      return tx.select<InvoiceId>(
          "SELECT id FROM invoices WHERE org = ? ORDER BY number DESC LIMIT 1", customer.org);
    });
    if (!invoices || invoices->empty()) return;
    const std::string path = fmt::format("/v1/invoices/{}/dispute", invoices->front());
    world_.server.send(customer.client, "POST", path,
                       json::print(protocol::NewDispute{"A simulated dispute"}));
    world_.agenda.after(
        3h, [this, path] { world_.server.send(world_.staff, "DELETE", "/operator" + path); });
  });
}

void Customers::terminate_all() {
  const auto live = world_.server.database().read([](Tx& tx) {
    return tx.select<LeaseId>(
        "SELECT id FROM leases WHERE ended_at IS NULL AND rank = 0 ORDER BY id");
  });
  for (const LeaseId& lease : live.value_or(std::vector<LeaseId>()))
    world_.server.send(world_.staff, "DELETE", "/operator" + lease_path(lease));
}

}  // namespace sublet::simulation
