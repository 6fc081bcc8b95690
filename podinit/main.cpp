// One static file, which is the pod's init, its login shell, or a way into a tool from the host,
// according to the name that it is called by.
#include "programs.hpp"

int main(int count, char** values) {
  const std::string called = values[0];
  const std::string name = called.substr(called.find_last_of('/') + 1);
  const podinit::Strings arguments(values + 1, values + count);
  if (name == "init") return podinit::run_init();
  if (name == "login" || name == "-login") return podinit::run_login(arguments);
  podinit::execute_tool(name, arguments);
  return 127;
}
