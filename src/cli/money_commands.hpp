// The commands about money that tenants and staff both have. Staff name the organisation.
#pragma once

#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "protocol/billing.hpp"
#include "protocol/contracts.hpp"

namespace sublet::cli {

Option org_argument();
// `options` and --json, after the organisation that staff name.
std::vector<Option> for_side(Role side, std::vector<Option> options);
// "/v1/balance", or "/operator/v1/organisations/ORG/balance".
std::string account_path(Role side, const Given& given, std::string_view more);

Command balance_command(Role side);
Command usage_command(Role side);
Command billing_group(Role side);
Command payments_group(Role side);
Command invoices_group(Role side);
Command export_command(Role side);

std::vector<Option> details_options();
// `details` with the options that were given put in. Empty text clears one.
Result<protocol::LegalDetails> with_details(const Given& given, protocol::LegalDetails details);
void add_lines(std::vector<Row>& rows, const char* label, const std::optional<std::string>& lines);
void add_details(std::vector<Row>& rows, const protocol::LegalDetails& details);

// To --output, or else to standard output.
Result<> save_download(const Given& given, std::string_view bytes);
Option output_option();
// Of the invoice or the payout at `path`, which `sublet COMMAND verify` checks.
Result<> save_evidence(Api& api, const Given& given, const std::string& path,
                       std::string_view command);

}  // namespace sublet::cli
