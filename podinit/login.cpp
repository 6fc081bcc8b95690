#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "programs.hpp"
#include "protocol/pod_contract.hpp"

namespace podinit {
namespace {

std::string choose_shell(const Account& account) {
  const bool refuses = account.shell.ends_with("nologin") || account.shell.ends_with("false");
  const Strings choices{refuses ? "" : account.shell, "/bin/bash", "/bin/sh"};
  for (const std::string& shell : choices) {
    if (shell.starts_with('/') && find_program(shell)) return shell;
  }
  return std::string(sublet::protocol::pod::kTools) + "/libexec/sh";
}

}  // namespace

int run_login(const Strings& arguments) {
  go_first_when_memory_is_short();
  const Account root = *find_account("root");
  load_environment(root);
  const char* home = std::getenv("HOME");
  mkdir(home, 0700);
  if (chdir(home) != 0 && chdir("/") != 0) return 1;

  // Dropbear asks for the path of sftp-server that it was built with.
  if (arguments.size() == 2 && arguments[1].starts_with("/usr/lib") &&
      arguments[1].ends_with("/sftp-server") && !arguments[1].contains(' ')) {
    execute_tool("sftp-server", {});
    return 127;
  }
  // Not a login shell, because /etc/profile would replace the image's PATH.
  const std::string shell = choose_shell(root);
  setenv("SHELL", shell.c_str(), 1);
  Strings all{shell.substr(shell.rfind('/') + 1)};
  all.insert(all.end(), arguments.begin(), arguments.end());
  execute(shell, all);
  return 127;
}

}  // namespace podinit
