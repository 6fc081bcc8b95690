#include <gdk-pixbuf/gdk-pixbuf.h>
#include <librsvg/rsvg.h>
#include <algorithm>
#include <memory>

#include "base/crypto.hpp"
#include "logo.hpp"

namespace sublet::pdf {
namespace {

template <class T>
std::shared_ptr<T> owned(T* object) {
  return {object, [](T* held) {
            if (held != nullptr) g_object_unref(held);
          }};
}

const guint8* bytes_of(const std::string& file) {
  return reinterpret_cast<const guint8*>(file.data());
}

// A bitmap becomes an SVG document that holds it, so that one library draws every kind.
std::string bitmap_as_svg(const std::string& file) {
  const auto loader = owned(gdk_pixbuf_loader_new());
  const bool written =
      gdk_pixbuf_loader_write(loader.get(), bytes_of(file), file.size(), nullptr) != 0;
  const bool closed = gdk_pixbuf_loader_close(loader.get(), nullptr) != 0;
  GdkPixbuf* image = gdk_pixbuf_loader_get_pixbuf(loader.get());
  gchar* png = nullptr;
  gsize size = 0;
  if (!written || !closed || image == nullptr ||
      gdk_pixbuf_save_to_buffer(image, &png, &size, "png", nullptr, nullptr) == 0)
    return "";
  const std::unique_ptr<gchar, decltype(&g_free)> saved(png, &g_free);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" viewBox="0 0 {0} {1}">)"
      R"(<image width="{0}" height="{1}" x:href="data:image/png;base64,{2}"/></svg>)",
      gdk_pixbuf_get_width(image), gdk_pixbuf_get_height(image), crypto::to_base64({png, size}));
}

// With no base address, librsvg reads no other file.
std::shared_ptr<RsvgHandle> parse_svg(const std::string& svg) {
  return owned(rsvg_handle_new_from_data(bytes_of(svg), svg.size(), nullptr));
}

}  // namespace

double draw_logo(cairo_t* context, const std::string& file, double x, double y, double most_width,
                 double height) {
  if (file.empty()) return 0;
  auto image = parse_svg(file);
  if (!image) image = parse_svg(bitmap_as_svg(file));
  if (!image) return 0;
  RsvgRectangle own{0, 0, 1, 1};
  gboolean has_box = FALSE;
  if (rsvg_handle_get_intrinsic_size_in_pixels(image.get(), &own.width, &own.height) == 0)
    rsvg_handle_get_intrinsic_dimensions(image.get(), nullptr, nullptr, nullptr, nullptr, &has_box,
                                         &own);
  const RsvgRectangle place{x, y,
                            own.width > 0 && own.height > 0
                                ? std::min(most_width, height * own.width / own.height)
                                : height,
                            height};
  return rsvg_handle_render_document(image.get(), context, &place, nullptr) != 0 ? place.width : 0;
}

}  // namespace sublet::pdf
