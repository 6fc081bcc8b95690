// The commands for any Kubernetes cluster, and the options that they share.
#pragma once

#include "cli/command.hpp"
#include "net/http_client.hpp"

namespace sublet::cli {

std::vector<Command> kubernetes_commands();
Command chargeback_command();

Option authority_option();
Option client_certificate_option();
// From the option with the URL, and those two.
Result<net::ClientSettings> client_from(const Given& given, const std::string& url_option);
// Of an option that may be repeated, or have commas. `otherwise` is for one that is not given.
std::vector<std::string> listed_in(const Given& given, const std::string& option,
                                   std::string_view otherwise = {});

}  // namespace sublet::cli
