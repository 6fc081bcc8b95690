#include <cairo-pdf.h>
#include <pango/pangocairo.h>
#include <cstdio>

#include "base/text.hpp"
#include "canvas.hpp"

namespace sublet::pdf {
namespace {

cairo_status_t to_output(void*, const unsigned char* bytes, unsigned size) {
  return std::fwrite(bytes, 1, size, stdout) == size ? CAIRO_STATUS_SUCCESS
                                                     : CAIRO_STATUS_WRITE_ERROR;
}

}  // namespace

Canvas::Canvas(const std::string& title)
    : surface_(cairo_pdf_surface_create_for_stream(&to_output, nullptr, kPageWidth, kPageHeight),
               &cairo_surface_destroy),
      context_(cairo_create(surface_.get()), &cairo_destroy),
      fonts_(pango_cairo_create_context(context()), &g_object_unref) {
  cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
  // A page has no pixels to round to.
  pango_context_set_round_glyph_positions(fonts_.get(), FALSE);
}

Block Canvas::wrap(const std::string& text, const Style& style, double width) {
  Block block{{pango_layout_new(fonts_.get()), &g_object_unref}, style.colour};
  PangoLayout* layout = block.layout.get();
  const std::unique_ptr<PangoFontDescription, decltype(&pango_font_description_free)> font(
      pango_font_description_from_string(style.bold ? "Noto Sans, Sans Bold" : "Noto Sans, Sans"),
      &pango_font_description_free);
  pango_font_description_set_absolute_size(font.get(), style.size * PANGO_SCALE);
  pango_layout_set_font_description(layout, font.get());
  pango_layout_set_width(layout, pango_units_from_double(width));
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  const std::string plain = text::to_valid_utf8(text);
  pango_layout_set_text(layout, plain.c_str(), -1);
  // Pango mirrors the alignment of a paragraph that runs from right to left.
  const bool mirrored = pango_layout_get_direction(layout, 0) == PANGO_DIRECTION_RTL;
  pango_layout_set_alignment(layout,
                             style.right != mirrored ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  int height = 0;
  pango_layout_get_size(layout, nullptr, &height);
  block.height = text.empty() ? 0 : pango_units_to_double(height);
  missing_glyphs_ += pango_layout_get_unknown_glyphs_count(layout);
  return block;
}

double Canvas::draw(const Block& block, double x, double y) {
  cairo_set_source_rgb(context(), block.colour.red, block.colour.green, block.colour.blue);
  cairo_move_to(context(), x, y);
  pango_cairo_show_layout(context(), block.layout.get());
  return block.height;
}

void Canvas::fill(Colour colour, double x, double y, double width, double height) {
  cairo_set_source_rgb(context(), colour.red, colour.green, colour.blue);
  cairo_rectangle(context(), x, y, width, height);
  cairo_fill(context());
}

bool Canvas::finish() {
  cairo_surface_finish(surface_.get());
  return cairo_status(context()) == CAIRO_STATUS_SUCCESS &&
         cairo_surface_status(surface_.get()) == CAIRO_STATUS_SUCCESS && std::fflush(stdout) == 0;
}

}  // namespace sublet::pdf
