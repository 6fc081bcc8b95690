// Text and rules on A4 pages. Pango shapes each script, and finds a font for it.
#pragma once

#include <cairo.h>
#include <pango/pango.h>
#include <memory>
#include <string>

namespace sublet::pdf {

// In points.
constexpr double kPageWidth = 595.28, kPageHeight = 841.89;

struct Colour {
  double red = 0, green = 0, blue = 0;
};

struct Style {
  double size = 9;
  bool bold = false;
  Colour colour{0.1, 0.1, 0.12};
  bool right = false;
};

// Text that has been wrapped to a width.
struct Block {
  std::shared_ptr<PangoLayout> layout;
  Colour colour;
  double height = 0;
};

class Canvas {
 public:
  // The PDF goes to standard output.
  explicit Canvas(const std::string& title);

  // The text is never read as markup.
  Block wrap(const std::string& text, const Style& style, double width);
  // Returns the height.
  double draw(const Block& block, double x, double y);
  double write(const std::string& text, const Style& style, double x, double y, double width) {
    return draw(wrap(text, style, width), x, y);
  }
  void fill(Colour colour, double x, double y, double width, double height);
  void end_page() { cairo_show_page(context()); }
  // Returns whether all of it was written.
  bool finish();

  cairo_t* context() const { return context_.get(); }
  int missing_glyphs() const { return missing_glyphs_; }

 private:
  std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> context_;
  std::shared_ptr<PangoContext> fonts_;
  int missing_glyphs_ = 0;
};

}  // namespace sublet::pdf
