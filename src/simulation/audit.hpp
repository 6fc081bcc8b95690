// Holds the database to the six promises, and to what the witness saw.
#pragma once

#include "protocol/invoices.hpp"
#include "simulation/server.hpp"

namespace sublet::simulation {

class Audit {
 public:
  // `slack` is how far the clocks and the network can move a moment.
  Audit(Server& server, Witness& witness, Duration slack)
      : server_(server), witness_(witness), slack_(slack) {}

  // What must hold at every instant.
  void check_claims();
  // The leases that have ended, and the invoices that have been issued, since it was last called.
  void check_bills();
  // Once everything has been mended and terminated, and nothing is in flight.
  void check_at_the_end();

  int64_t invoices_verified() const { return invoices_; }

 private:
  void examine(const std::function<Result<>(Tx&)>& check);
  Result<> check_charges(Tx& tx, const control::leases::Lease& lease);
  Result<> check_nothing_unbilled(Tx& tx, const control::leases::Lease& lease);
  Result<> check_invoices(Tx& tx);
  Result<> check_books(Tx& tx, const OrgId& org);

  Server& server_;
  Witness& witness_;
  Duration slack_;
  Time checked_until_;
  std::set<LeaseId> checked_;
  int64_t invoices_ = 0;
  std::map<OrgId, protocol::Invoice> last_invoices_;
};

}  // namespace sublet::simulation
