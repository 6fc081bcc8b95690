#include "layout.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"
#include "logo.hpp"

namespace sublet::pdf {
namespace {

using protocol::Labelled;

constexpr double kLeft = 48, kRight = kPageWidth - kLeft, kWidth = kRight - kLeft;
constexpr double kTop = 48, kBottom = kPageHeight - 64;
constexpr Colour kGrey{0.38, 0.4, 0.44}, kRule{0.85, 0.86, 0.88};
constexpr Style kPlain, kBold{.bold = true}, kFigure{.right = true},
    kSmall{.size = 7.5, .colour = kGrey};

// The table's columns: where each starts, and the last one's end.
constexpr double kEdges[] = {kLeft, 290, 410, 475, kRight};

Colour colour_of(const std::string& hex) {
  const auto part = [&](size_t at) {
    return static_cast<double>(hex.size() == 7 ? text::to_integer(hex.substr(at, 2), 16).value_or(0)
                                               : 0) /
           255;
  };
  return {part(1), part(3), part(5)};
}

class Pages {
 public:
  Pages(Canvas& canvas, const protocol::Printable& document)
      : canvas_(canvas), document_(document), brand_(colour_of(document.colour)) {}

  void lay_out() {
    head();
    parties();
    table_head();
    for (const protocol::PrintedLine& each : document_.lines) line(each);
    sums();
    for (const Labelled& each : document_.notes) note(each);
    end_page();
  }

 private:
  void end_page() {
    canvas_.fill(brand_, 0, 0, kPageWidth, 8);
    canvas_.write(document_.footer, kSmall, kLeft, kBottom + 20, kWidth * 0.7);
    canvas_.write(fmt::format("{}, page {}", document_.title, ++pages_),
                  {.size = 7.5, .colour = kGrey, .right = true}, kLeft, kBottom + 20, kWidth);
    canvas_.end_page();
    y_ = kTop;
  }

  // Returns whether it had to begin a page.
  bool make_room(double height) {
    if (y_ + height <= kBottom) return false;
    end_page();
    return true;
  }

  void head() {
    const double logo =
        draw_logo(canvas_.context(), crypto::from_base64(document_.logo_base64).value_or(""), kLeft,
                  y_, 110, 30);
    const double indent = logo > 0 ? logo + 10 : 0;
    const double left = y_ + 4 +
                        canvas_.write(document_.brand, {.size = 15, .bold = true}, kLeft + indent,
                                      y_ + 4, 290 - indent);
    y_ += canvas_.write(document_.title, {.size = 19, .bold = true, .right = true}, kRight - 205,
                        y_, 205) +
          6;
    for (const Labelled& fact : document_.facts) {
      canvas_.write(fact.label, {.colour = kGrey}, kRight - 190, y_, 50);
      y_ += canvas_.write(fact.text, kFigure, kRight - 140, y_, 140) + 1;
    }
    y_ = std::max(y_, left) + 22;
  }

  void parties() {
    const double top = y_, width = (kWidth / 2) - 15;
    for (double x = kLeft; const protocol::PrintedParty& party : document_.parties) {
      double y = top + canvas_.write(party.role, kSmall, x, top, width);
      y += canvas_.write(party.name, {.size = 10.5, .bold = true}, x, y, width);
      for (const std::string& line : party.lines) y += canvas_.write(line, kPlain, x, y, width);
      y_ = std::max(y_, y);
      x += kWidth / 2;
    }
    y_ += 24;
  }

  double cell(size_t column, const std::string& text, Style style) {
    style.right = column > 0;
    return canvas_.write(text, style, kEdges[column] + (column > 0 ? 4 : 0), y_,
                         kEdges[column + 1] - kEdges[column] - 4);
  }

  void table_head() {
    double height = 0;
    for (size_t column = 0; const std::string& heading : std::vector<std::string>{
                                "Description", "Quantity", "Unit price", document_.currency})
      height = cell(column++, heading, kBold);
    canvas_.fill(brand_, kLeft, y_ + height + 3, kWidth, 1);
    y_ += height + 9;
  }

  void line(const protocol::PrintedLine& line) {
    const Block description = canvas_.wrap(line.description, kPlain, kEdges[1] - kLeft),
                detail = canvas_.wrap(line.detail, kSmall, kEdges[2] - kLeft);
    if (make_room(description.height + detail.height + 12)) table_head();
    const double height =
        std::max({canvas_.draw(description, kLeft, y_), cell(1, line.quantity, kPlain),
                  cell(2, line.price, kPlain), cell(3, line.amount, kPlain)});
    y_ += height + canvas_.draw(detail, kLeft, y_ + height) + 4;
    canvas_.fill(kRule, kLeft, y_, kWidth, 0.5);
    y_ += 5;
  }

  void sum(const Labelled& sum, Style style) {
    const double height = canvas_.write(sum.label, style, kEdges[1], y_, 160);
    style.right = true;
    y_ += std::max(height, canvas_.write(sum.text, style, kRight - 95, y_, 95)) + 3;
  }

  void sums() {
    make_room(18 * static_cast<double>(document_.sums.size() + document_.payments.size() + 2));
    y_ += 4;
    for (const Labelled& each : document_.sums) sum(each, kPlain);
    canvas_.fill(brand_, kEdges[1], y_, kRight - kEdges[1], 1);
    y_ += 5;
    sum(document_.total, {.size = 11, .bold = true});
    for (const Labelled& each : document_.payments) sum(each, kPlain);
    y_ += 10;
  }

  // Line by line, so that long terms run on to another page.
  void note(const Labelled& note) {
    y_ += 10;
    make_room(40);
    y_ += canvas_.write(note.label, kBold, kLeft, y_, kWidth);
    for (const std::string_view line : text::split(note.text, '\n')) {
      const Block block = canvas_.wrap(line.empty() ? " " : std::string(line), kPlain, kWidth);
      make_room(block.height);
      y_ += canvas_.draw(block, kLeft, y_);
    }
  }

  Canvas& canvas_;
  const protocol::Printable& document_;
  Colour brand_;
  double y_ = kTop;
  int pages_ = 0;
};

}  // namespace

void lay_out(Canvas& canvas, const protocol::Printable& document) {
  Pages(canvas, document).lay_out();
}

}  // namespace sublet::pdf
