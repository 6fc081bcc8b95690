// What the billing tests share: setting up the operator's side, and reading the books back.
#pragma once

#include "protocol/capacity.hpp"
#include "protocol/payments.hpp"
#include "support/cloud.hpp"

namespace sublet {

inline Time at(std::string_view time) { return must(parse_time(time)); }

// Rows by heading, from one of our own exports.
using Sheet = std::vector<std::map<std::string, std::string>>;
Sheet sheet_of(std::string_view csv);
Money sum_of(const Sheet& sheet, const std::string& column);

// An invoice that has been downloaded with its evidence, and verifies.
protocol::Invoice verified(const Party& tenant, const InvoiceId& id);
// In the order of their numbers. Each verifies, and follows on from the one before.
std::vector<protocol::Invoice> invoices_of(const Party& tenant);

class BillingTest : public CloudTest {
 public:
  // `path` is what follows /operator/v1/.
  Result<std::string> staff(const std::string& method, const std::string& path,
                            const std::string& body = "") {
    return cloud.admin.fetch(method, "/operator/v1/" + path, body);
  }
  void set(const std::string& method, const std::string& path, const std::string& body) {
    must(staff(method, path, body));
  }
  Result<protocol::Close> close(std::string_view month);
  protocol::Balance balance(const Party& tenant) {
    return tenant.get<protocol::Balance>("/v1/balance");
  }
  void run_until(std::string_view time, Duration tick = 6h) { cloud.run_until(at(time), tick); }
  void end(const Party& tenant, const LeaseId& lease);
  // The subjects of the mail that an owner of Alice's has had since this was first called.
  std::vector<std::string> mail();

 private:
  bool listening_ = false;
};

}  // namespace sublet
