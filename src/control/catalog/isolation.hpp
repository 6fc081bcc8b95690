// What each isolation class promises, in words for a buyer. docs/isolation.md has the whole of it.
#pragma once

#include "protocol/offers.hpp"

namespace sublet::control::catalog {

protocol::IsolationTerms terms_of(protocol::Isolation isolation);

}  // namespace sublet::control::catalog
