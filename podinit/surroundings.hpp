// What a program started in the pod is given: its account, environment and tools.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace podinit {

using Strings = std::vector<std::string>;

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
  std::vector<gid_t> groups;
  std::string home = "/";
  std::string shell;
};

// Writes at the start of a file, if it can.
void put(const char* path, const std::string& text, int flags = 0);
// Has the kernel kill this process and its children before the init and the SSH server.
void go_first_when_memory_is_short();

// One of the pod's files that the agent wrote, as its entries.
Strings read_list(const char* name);
// For an image's USER: "name", "uid", or either with ":group".
std::optional<Account> find_account(const std::string& user);
// Adds the image's and the lease's variables to this process's own.
void load_environment(const Account& account);
// Looks in PATH as a shell would.
std::optional<std::string> find_program(const std::string& name);

// These return only on failure.
void execute(const std::string& program, const Strings& arguments);
// Runs one of the host's programs with the host's loader and libraries.
void execute_tool(const std::string& tool, const Strings& arguments);

}  // namespace podinit
