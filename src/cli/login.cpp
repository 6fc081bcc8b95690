// sublet login
#include <termios.h>

#include <iostream>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "protocol/identity.hpp"

namespace sublet::cli {
namespace {

std::string ask(std::string_view question, bool secret) {
  termios usual{};
  const bool terminal = tcgetattr(STDIN_FILENO, &usual) == 0;
  termios quiet = usual;
  quiet.c_lflag = (quiet.c_lflag & ~ECHO) | ECHONL;
  if (terminal && secret) tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
  if (terminal) fmt::print(stderr, "{}: ", question);
  std::string answer;
  std::getline(std::cin, answer);
  if (terminal) tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  return std::string(text::trim(text::from_saved_file(answer)));
}

Result<> log_in(const Given& given) {
  Login login{.url = TRY(given.get("URL")).value_or(from_environment("SUBLET_URL").value_or(""))};
  if (login.url.empty())
    return invalid("give the URL, as in `sublet login https://cloud.example.com:8470`");
  if (!login.url.contains("://")) login.url = "https://" + login.url;
  if (given.has("--ca")) login.authority = TRY(read_input(given.text("--ca")));
  login.key = from_environment("SUBLET_API_KEY").value_or("");
  if (login.key.empty()) login.key = ask("API key", true);
  if (login.key.empty()) return invalid("no key was given; type it, or pipe it to standard input");

  Api api = TRY(connect(login, 1));
  const bool tenant = role_of(login.key) == Role::tenant;
  auto reply = api.fetch("GET", tenant ? "/v1/account" : "/operator/v1/capacity");
  if (!reply && reply.error().code == "untrusted_server") {
    reply.error().detail +=
        ". If the server uses its own authority, get authority.crt from the operator and pass it "
        "with --ca";
  } else if (!reply && reply.error().code == "no_such_route") {
    reply.error().detail = fmt::format("this is {} key, and {} is not the {} listener",
                                       tenant ? "a tenant's" : "an operator's", login.url,
                                       tenant ? "tenant" : "operator");
  }
  TRY(reply);
  TRY(save_login(login));
  const auto account = json::parse<protocol::Account>(*reply);
  print_line(fmt::format("Logged in to {} as {}.", login.url,
                         account ? account->organisation.name : "the operator"));
  return {};
}

}  // namespace

Command login_command() {
  return {
      "login",
      "Save the server's URL and your API key",
      {{"URL", "", "Such as https://cloud.example.com:8470"},
       {"--ca", "FILE", "Trust this certificate authority for the server"}},
      &log_in,
      "The key is asked for, or read from standard input or SUBLET_API_KEY. A tenant key and an\n"
      "operator key can both be saved, in ~/.config/sublet."};
}

}  // namespace sublet::cli
