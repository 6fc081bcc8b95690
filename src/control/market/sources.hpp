// The buying side of federation: other operators whose spare capacity we sell. Each is one listing,
// on a node that stands for all of its fleet.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/api_client.hpp"
#include "protocol/federation.hpp"
#include "protocol/invoices.hpp"
#include "store/tx.hpp"

namespace sublet::control::market {

// It changes under its organisation's lock, as its trades do.
struct Source {
  static constexpr std::string_view kTable = "sources";
  OrgId org;
  std::string name;
  std::string url;
  std::string sealed_key;
  std::optional<std::string> authority;
  std::string public_key;  // That signs its invoices, as it was when it was added.
  NodeId node;
  Percent markup;
  bool on_sale = true;
  std::optional<protocol::SpareCapacity> capacity;
  std::optional<Time> heard_at;
  std::optional<std::string> failure;
  std::optional<protocol::Invoice> last_invoice;  // Without its lines.
  int64_t invoices = 0;
  Money recorded;
  Money invoiced;
  std::vector<std::string> differences;
};
SUBLET_RECORD(Source, org, name, url, sealed_key, authority, public_key, node, markup, on_sale,
              capacity, heard_at, failure, last_invoice, invoices, recorded, invoiced, differences)

protocol::ApiClient client_for(const std::string& url, const std::optional<std::string>& authority,
                               std::string key);
Result<protocol::SpareCapacity> ask_for_capacity(protocol::ApiClient& client, const Policy& policy,
                                                 const std::stop_token& stop = {});

// What a source says of itself, before it is added.
struct Introduction {
  protocol::SpareCapacity capacity;
  std::string public_key;
};
Result<Introduction> meet(const Policy& policy, const protocol::NewSource& request);
Result<Source> add_source(Tx& tx, const crypto::Sealer& sealer, const protocol::NewSource& request,
                          const Introduction& introduction);

Result<Source> lock_source(Tx& tx, const OrgId& org);
Result<Source> change_source(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                             const OrgId& org, const protocol::SourceChange& change);
// Brings its listing into line with its floor, our markup and `on_sale`.
Result<> relist(Tx& tx, const Policy& policy, const Source& source);
Result<protocol::Source> view_of(Tx& tx, const Source& source);

}  // namespace sublet::control::market
