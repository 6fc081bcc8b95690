// sublet login
#include <termios.h>

#include <iostream>

#include "agent/enrolment.hpp"
#include "base/text.hpp"
#include "base/wakeup.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "host/process.hpp"
#include "protocol/accounts.hpp"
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

template <class T>
Result<T> with_advice(Result<T> reply) {
  if (!reply && reply.error().code == "untrusted_server") {
    reply.error().detail +=
        ". If the server uses its own authority, get authority.crt from the operator and pass it "
        "with --ca";
  }
  return reply;
}

Result<std::string> key_from_browser(const Login& login) {
  Api api = TRY(connect(login, 1));
  const protocol::NewCliLogin request{agent::hostname()};
  std::string path = v1(Role::tenant, "/cli-logins");
  auto begun = api.send<protocol::CliLogin>("POST", path, request);
  if (!begun && begun.error().code == "no_such_route") {
    path = v1(Role::operator_, "/cli-logins");
    begun = api.send<protocol::CliLogin>("POST", path, request);
  }
  const protocol::CliLogin asked = TRY(with_advice(begun));
  tell(fmt::format("Open this page, and check that it shows the code {}:", asked.code));
  tell("  " + asked.url);
  if ((from_environment("DISPLAY") || from_environment("WAYLAND_DISPLAY")) &&
      asked.url.starts_with("http")) {
    // The address is on the screen if this fails.
    (void)host::execute({.arguments = {"setsid", "--fork", "xdg-open", asked.url},
                         .inherit_environment = true,
                         .timeout = 3s});
  }
  api = TRY(connect(login, 30));
  for (;; pause_for({}, 1s)) {
    auto collected = TRY(api.send<protocol::CliLoginKey>("POST", path + "/collect",
                                                         protocol::CliLoginSecret{asked.secret}));
    if (collected.key) return *std::move(collected.key);
  }
}

Result<std::string> key_for(const Login& login, const Given& given) {
  const auto known = from_environment("SUBLET_API_KEY");
  if (given.has("--browser") || (!given.has("--with-key") && !known && isatty(STDIN_FILENO) != 0))
    return key_from_browser(login);
  std::string key = known ? *known : ask("API key", true);
  if (key.empty()) return invalid("no key was given; pipe it to standard input, or pass --browser");
  return key;
}

Result<> log_in(const Given& given) {
  Login login{.url = TRY(given.get("URL")).value_or(from_environment("SUBLET_URL").value_or(""))};
  if (login.url.empty())
    return invalid("give the URL, as in `sublet login https://cloud.example.com:8470`");
  if (!login.url.contains("://")) login.url = "https://" + login.url;
  if (given.has("--ca")) login.authority = TRY(read_input(given.text("--ca")));
  login.key = TRY(key_for(login, given));
  Api api = TRY(connect(login, 1));
  const bool tenant = role_of(login.key) == Role::tenant;
  auto reply = with_advice(api.fetch("GET", tenant ? "/v1/account" : "/operator/v1/capacity"));
  if (!reply && reply.error().code == "no_such_route") {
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
      "Sign in through the browser, or save an API key",
      {{"URL", "", "Such as https://cloud.example.com:8470"},
       {"--ca", "FILE", "Trust this certificate authority for the server"},
       flag("--browser", "Use the browser even with no terminal"),
       flag("--with-key", "Ask for an API key instead")},
      &log_in,
      "A key in SUBLET_API_KEY, or piped to standard input, is saved with no browser. A tenant's\n"
      "login and an operator's can both be saved, in ~/.config/sublet."};
}

}  // namespace sublet::cli
