// Times and spans as they read in a sentence to a customer.
#pragma once

#include <string>

#include "base/time.hpp"

namespace sublet {

// "5 Jan 2027, 07:37 UTC"
std::string in_words(Time time);
// "7 days", in the largest unit that divides it.
std::string in_words(Duration span);

}  // namespace sublet
