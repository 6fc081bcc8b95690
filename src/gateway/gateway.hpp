// The inference data path. It serves /openai/v1 on the server's I/O thread, and stays out of the
// database while it does.
#pragma once

#include "control/identity/keyring.hpp"
#include "gateway/lead.hpp"
#include "gateway/passes.hpp"

namespace sublet::gateway {

struct Wiring {
  net::Loop& loop;
  store::Database& database;
  const control::Policy& policy;
  const crypto::Sealer& sealer;
  control::scheduling::Placer& placer;
  const Clock& clock;
  Identify identify;
  Dial dial;
  host::Path spool;
  Lead lead;
};

// Stop the server that runs its loop before it is destroyed.
class Gateway : public net::Lane {
 public:
  // Posts what an earlier run has left in the spool.
  static Result<std::unique_ptr<Gateway>> open(const Wiring& wiring);

  // Both are safe from any thread. `hear` returns whether the topic is one of its own.
  virtual bool hear(std::string_view topic) = 0;
  virtual std::string metrics() const = 0;
};

}  // namespace sublet::gateway
