// A chargeback as people read it: tables for a terminal, a CSV file, and a page with charts.
#pragma once

#include "cli/printing.hpp"
#include "protocol/chargeback.hpp"

namespace sublet::cli {

struct ReportTable {
  std::string title, remark;
  std::vector<Row> rows;    // The first is the heading.
  size_t text_columns = 1;  // Those after them are numbers.
};

std::string title_of(const protocol::Chargeback& report, const protocol::CostLine& line);
std::string heading_of(const protocol::Chargeback& report);
// The costs come first. One that would be empty is left out.
std::vector<ReportTable> tables_of(const protocol::Chargeback& report);

void print_chargeback(const protocol::Chargeback& report);
std::string chargeback_csv(const protocol::Chargeback& report);
// One file, with no script and nothing to fetch.
std::string chargeback_page(const protocol::Chargeback& report);

}  // namespace sublet::cli
