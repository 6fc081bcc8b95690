// What each isolation class promises, in words for a buyer. docs/isolation.md has the whole of it.
#pragma once

#include "control/catalog/offers.hpp"

namespace sublet::control::catalog {

protocol::IsolationTerms terms_of(const Offer& offer);

}  // namespace sublet::control::catalog
