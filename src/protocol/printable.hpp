// A business document as words and a table, which lib/sublet/render-pdf lays out.
#pragma once

#include <string>
#include <vector>

#include "base/shape.hpp"

namespace sublet::protocol {

struct Labelled {
  std::string label;
  std::string text;
};
SUBLET_RECORD(Labelled, label, text)

struct PrintedLine {
  std::string description;
  std::string detail;
  std::string quantity;
  std::string price;
  std::string amount;
};
SUBLET_RECORD(PrintedLine, description, detail, quantity, price, amount)

struct PrintedParty {
  std::string role;
  std::string name;
  std::vector<std::string> lines;
};
SUBLET_RECORD(PrintedParty, role, name, lines)

struct Printable {
  std::string title;
  std::string brand;
  std::string colour;
  std::string logo_base64;
  std::string currency;
  std::vector<Labelled> facts;
  std::vector<PrintedParty> parties;
  std::vector<PrintedLine> lines;
  std::vector<Labelled> sums;
  Labelled total;
  std::vector<Labelled> payments;
  std::vector<Labelled> notes;
  std::string footer;
};
SUBLET_RECORD(Printable, title, brand, colour, logo_base64, currency, facts, parties, lines, sums,
              total, payments, notes, footer)

}  // namespace sublet::protocol
