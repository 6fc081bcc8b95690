// What all the gateway's requests share. Apart from `database` and `context`, it is for the I/O
// thread.
#pragma once

#include "gateway/footprint.hpp"
#include "gateway/passes.hpp"

namespace sublet::gateway {

struct Hall {
  const control::InferencePolicy& policy() const { return context.policy.inference; }
  std::string new_request_id() { return fmt::format("req-{}{:06x}", id_prefix, ++requests); }

  net::Loop& loop;
  store::Database& database;
  control::inference::Context context;
  Identify identify;
  Memory memory;
  Teller teller;
  Catalogue catalogue;
  Lead lead;
  Passes passes{loop, database, teller, catalogue};
  std::string id_prefix = SystemRandom().token(10);
  uint64_t requests = 0;
  std::map<int, int64_t> answers;  // By status.
  protocol::TokenCounts tokens;
  std::string upward, downward, framed;  // Scratch space, which nothing holds on to.
};

}  // namespace sublet::gateway
