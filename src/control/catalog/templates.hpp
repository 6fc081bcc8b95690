// Templates: an image and how to run it.
#pragma once

#include "protocol/templates.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Template> = "templates";

namespace sublet::control::catalog {

Result<protocol::Template> find_template(Tx& tx, std::string_view id);
Result<store::PageOf<protocol::Template>> templates(Tx& tx, const store::PageRequest& page);
// The caller has checked that a pod can be made from it.
Result<> create_template(Tx& tx, const protocol::Template& made);
Result<> replace_template(Tx& tx, const protocol::Template& changed);
Result<protocol::Template> remove_template(Tx& tx, std::string_view id);

// The order, with its template's values where it has none of its own.
Result<protocol::LeaseOrder> apply_template(Tx& tx, protocol::LeaseOrder order);
Result<std::vector<std::string>> images_to_pre_pull(Tx& tx);

}  // namespace sublet::control::catalog
