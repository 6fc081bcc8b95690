// Where each part of a business document goes.
#pragma once

#include "canvas.hpp"
#include "protocol/printable.hpp"

namespace sublet::pdf {

void lay_out(Canvas& canvas, const protocol::Printable& document);

}  // namespace sublet::pdf
