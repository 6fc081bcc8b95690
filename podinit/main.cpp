// One static file, which is the pod's or the VM's init, a login shell, or a way into a tool from
// the host, according to the name that it is called by.
#include <unistd.h>

#include "programs.hpp"
#include "protocol/pod_contract.hpp"

int main(int count, char** values) {
  const std::string called = values[0];
  const std::string name = called.substr(called.find_last_of('/') + 1);
  podinit::Strings arguments(values + 1, values + count);
  if (name == "init") return podinit::run_init();
  if (name == "vm") return podinit::run_vm();
  if (name == "login" || name == "-login") return podinit::run_login(arguments);
  namespace contract = sublet::protocol::pod;
  if (name == "ssh" && access(contract::kSshConfig, R_OK) == 0)
    arguments.insert(arguments.begin(), {"-F", contract::kSshConfig});
  if (name == "scp" && access("/usr/bin/ssh", X_OK) != 0)
    arguments.insert(arguments.begin(), {"-S", std::string(contract::kTools) + "/bin/ssh"});
  podinit::execute_tool(name, arguments);
  return 127;
}
