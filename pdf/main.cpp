// render-pdf: a Printable as JSON on standard input, and a PDF on standard output.
#include <cstdlib>
#include <iostream>
#include <iterator>

#include "base/json.hpp"
#include "layout.hpp"

int main() {
  using namespace sublet;
  const auto document =
      json::parse<protocol::Printable>(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  if (!document) {
    fmt::print(stderr, "{}\n", document.error().detail);
    return 2;
  }
  pdf::Canvas canvas(document->title);
  pdf::lay_out(canvas, *document);
  if (canvas.missing_glyphs() > 0)
    fmt::print(stderr, "no font has {} of the characters; install the Noto fonts\n",
               canvas.missing_glyphs());
  // Fontconfig never frees its caches, which a leak checker would report on an ordinary exit.
  std::_Exit(canvas.finish() ? 0 : 1);
}
