// The real routes, control code and store in one thread, with a clock that the test moves and
// simulated nodes. Requests go straight to the dispatchers, with no sockets.
#pragma once

#include <list>

#include "api/dispatcher.hpp"
#include "control/lifecycle/reconciler.hpp"
#include "protocol/billing.hpp"
#include "protocol/invoices.hpp"
#include "protocol/notifications.hpp"
#include "support/databases.hpp"
#include "support/fake_node.hpp"

namespace sublet {

constexpr const char* kPublicKey =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEdsvHHjDFMHqFRBK1pMKcRrDKHc3rFMlDpPOXWgN0Tp test";

constexpr const char* kPassword = "correct horse battery";

// What a browser with the console open remembers.
struct BrowserState {
  std::map<std::string, std::string> cookies;
  std::string csrf_token;
};

// One party's way into the API.
struct Party {
  net::Response raw(std::string method, std::string target, std::string body = {},
                    net::Headers headers = {}) const;
  Result<std::string> fetch(std::string method, std::string target, std::string body = {},
                            net::Headers headers = {}) const;

  template <class Reply>
  Reply get(const std::string& target) const {
    return must(json::parse<Reply>(must(fetch("GET", target))));
  }
  template <class Reply, class Body = protocol::Nothing>
  Result<Reply> send(const std::string& method, const std::string& target,
                     const Body& body = {}) const {
    return json::parse<Reply>(TRY(fetch(method, target, json::print(body))));
  }

  class Cloud* cloud;
  api::Listener listener;
  std::string key;
  OrgId org;
  net::ClientIdentity certified_as;
  std::string address = "192.0.2.7";
  std::shared_ptr<BrowserState> browser;
};

// Where the next crash of the server falls: in its Nth write from now.
struct CrashPlan {
  int writes_left = 0;
  bool after_commit = false;
  bool happened = false;
};

class Cloud {
 public:
  explicit Cloud(store::Dialect dialect, control::Policy policy = {},
                 api::Gate gate = {{1'000'000, 1'000'000, 1024, 1'000'000}});
  Cloud(const Cloud&) = delete;
  Cloud& operator=(const Cloud&) = delete;
  ~Cloud();

  Party add_tenant(const std::string& name, std::string_view credit = "1000");
  FakeNode& add_node(const std::string& name, int gpus = 8);
  FakeNode& join(const std::string& name, const std::string& token, int gpus = 8,
                 const std::function<void(FakeNode&)>& fit_out = {});
  void add_credit(const Party& tenant, std::string_view amount);

  Party new_browser(api::Listener listener = api::Listener::tenant);
  // A browser signed in as a new member of the inviter's organisation, or of the staff.
  Party add_person(const Party& inviter, const std::string& email, const protocol::Access& access);
  std::vector<protocol::Mail> mail_to(const std::string& email);
  // What follows `#` in the newest link that was mailed there.
  std::string mailed_token(const std::string& email);

  static protocol::LeaseOrder order(int gpus = 1);
  Result<protocol::Lease> place(const Party& tenant,
                                const protocol::LeaseOrder& order = Cloud::order());
  // Orders, and runs until it is active.
  LeaseId launch(const Party& tenant, const protocol::LeaseOrder& order = Cloud::order());
  // `action` is "stop", "start" or "terminate".
  Result<protocol::Lease> ask(const Party& tenant, const LeaseId& lease, const std::string& action);
  protocol::Lease lease(const LeaseId& id);
  protocol::LeaseState state(const LeaseId& id) { return lease(id).state; }
  std::string timeline(const Party& tenant, const LeaseId& lease);
  int64_t free_gpus();
  Money available(const Party& tenant);
  Result<protocol::Invoice> invoice(const Party& tenant);

  // Returns whether any lease was due.
  bool reconcile();
  // Lets the nodes and the reconciler do all they can, with the clock standing still.
  void settle();
  void run_for(Duration span);
  // The same with a report and a round of bookkeeping each `tick`, for spans of days.
  void run_until(Time time, Duration tick = 6h);
  void keep_books();
  // Forgets everything that is not in the database.
  void restart_server();
  // Never sold twice, never lost or doubled, always traceable.
  void check_promises();

  api::Dispatcher& dispatcher(api::Listener listener);
  const api::Service& service() const;
  store::Database& database();
  const crypto::Sealer& sealer() const;
  host::Path images() const { return scratch_ / "images"; }

  ManualClock clock;
  control::Policy policy;
  // These two take effect when the server restarts.
  api::SingleSignOn oidc;
  connectors::stripe::Settings stripe;
  CrashPlan crash;
  bool tends_market = false;  // Probes and the clerk then have their turns too.
  Party admin{this, api::Listener::operator_};

 private:
  struct Server;

  Scratch scratch_;
  SystemRandom random_;
  std::string location_;
  api::Gate gate_;
  std::unique_ptr<Server> server_;
  std::list<FakeNode> nodes_;
};

// Lets the node run VMs, and offers its H100s as "vm" at 2.
void offer_vms(Cloud& cloud, FakeNode& node);

// The record of one, with no file behind it.
ImageId add_ready_image(const Party& owner, const std::string& name);

// Empty files stand for its programs, which nothing here starts.
void offer_kubernetes(Cloud& cloud, const std::vector<std::string>& versions);

// One node with eight GPUs, the offer "h100" at 2.40, and two tenants with 1000 each.
class CloudTest : public OnBothDatabases {
 public:
  void TearDown() override { cloud.check_promises(); }

  Cloud cloud{GetParam()};
  FakeNode& node = cloud.add_node("gpu-1");
  Party alice = cloud.add_tenant("alice");
  Party bob = cloud.add_tenant("bob");
};

}  // namespace sublet

namespace sublet::protocol {
inline void PrintTo(LeaseState state, std::ostream* out) { *out << name_of(state); }
}  // namespace sublet::protocol
