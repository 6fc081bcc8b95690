// Draws the operator's logo.
#pragma once

#include <cairo.h>
#include <string>

namespace sublet::pdf {

// Returns its width, or 0 if there is none or it cannot be read.
double draw_logo(cairo_t* context, const std::string& file, double x, double y, double most_width,
                 double height);

}  // namespace sublet::pdf
