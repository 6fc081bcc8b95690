#include "surroundings.hpp"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "protocol/pod_contract.hpp"

namespace podinit {
namespace {

namespace contract = sublet::protocol::pod;

using File = std::unique_ptr<FILE, decltype(&fclose)>;

// Null unless it is a plain file: an image could put a pipe here, and reading would hang.
File open_plain(const std::string& path) {
  struct stat info{};
  const bool plain = stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode);
  return {plain ? fopen(path.c_str(), "re") : nullptr, &fclose};
}

Strings split(const std::string& text, char separator) {
  Strings pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::optional<unsigned> to_number(const std::string& text) {
  unsigned number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

bool is_program(const std::string& path) {
  struct stat info{};
  return stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

void put(const char* path, const std::string& text, int flags) {
  const int file = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | flags, 0644);
  if (file < 0) return;
  if (write(file, text.data(), text.size()) < 0) std::perror(path);
  close(file);
}

void go_first_when_memory_is_short() { put("/proc/self/oom_score_adj", "500"); }

Strings read_list(const char* name) {
  std::string bytes;
  const File file = open_plain(std::string(contract::kFiles) + "/" + name);
  std::array<char, 4096> buffer{};
  for (size_t got = 0; file && (got = fread(buffer.data(), 1, buffer.size(), file.get())) > 0;) {
    bytes.append(buffer.data(), got);
  }
  Strings entries = split(bytes, '\0');
  entries.pop_back();
  return entries;
}

std::optional<Account> find_account(const std::string& user) {
  const Strings parts = split(user, ':');
  std::string name = parts[0];
  std::optional<unsigned> uid = name.empty() || name == "root" ? 0 : to_number(name);
  Account account{.home = uid == 0 ? "/root" : "/"};
  const File users = open_plain("/etc/passwd");
  for (const passwd* entry = nullptr; users && (entry = fgetpwent(users.get())) != nullptr;) {
    if (uid ? entry->pw_uid != *uid : entry->pw_name != name) continue;
    account = {.gid = entry->pw_gid, .home = entry->pw_dir, .shell = entry->pw_shell};
    uid = entry->pw_uid;
    name = entry->pw_name;
    break;
  }
  std::optional<unsigned> gid = parts.size() > 1 ? to_number(parts[1]) : account.gid;
  const File groups = open_plain("/etc/group");
  for (const group* entry = nullptr; groups && (entry = fgetgrent(groups.get())) != nullptr;) {
    if (!gid && parts[1] == entry->gr_name) gid = entry->gr_gid;
    for (char** member = entry->gr_mem; *member != nullptr; ++member) {
      if (name == *member) account.groups.push_back(entry->gr_gid);
    }
  }
  if (!uid || !gid) return std::nullopt;
  account.uid = *uid;
  account.gid = *gid;
  return account;
}

void load_environment(const Account& account) {
  setenv("HOME", account.home.c_str(), 1);
  for (const std::string& entry : read_list(contract::kEnvironment)) {
    const size_t equals = entry.find('=');
    setenv(entry.substr(0, equals).c_str(), entry.substr(equals + 1).c_str(), 1);
  }
}

std::optional<std::string> find_program(const std::string& name) {
  if (name.contains('/')) return is_program(name) ? std::optional(name) : std::nullopt;
  const char* path = std::getenv("PATH");
  for (std::string& candidate : split(path == nullptr ? "" : path, ':')) {
    if (is_program(candidate.append("/").append(name))) return candidate;
  }
  return std::nullopt;
}

void execute(const std::string& program, const Strings& arguments) {
  std::vector<char*> pointers;
  for (const std::string& argument : arguments)
    pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  // Unlike execv, this also runs a script that has no #! line.
  execvp(program.c_str(), pointers.data());
  std::perror(("sublet: cannot run " + program).c_str());
}

void execute_tool(const std::string& tool, const Strings& arguments) {
  const std::string lib = std::string(contract::kTools) + "/lib";
  // The image's own libraries would not fit the host's C library.
  unsetenv("LD_PRELOAD");
  // With a bare name as argv[0], Dropbear does not try to run itself again without the loader.
  Strings all{"ld.so", "--library-path", lib, "--inhibit-cache", "--argv0", tool};
  // rsync copies files between accounts, and so needs the image's real ones.
  if (tool != "rsync") all.insert(all.end(), {"--preload", lib + "/pod-account.so"});
  all.push_back(std::string(contract::kTools) + "/libexec/" + tool);
  all.insert(all.end(), arguments.begin(), arguments.end());
  execute(lib + "/ld.so", all);
}

}  // namespace podinit
