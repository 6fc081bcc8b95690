#include "agent/pods/toolbox.hpp"

#include <sys/stat.h>

#include <array>

#include "base/text.hpp"
#include "host/process.hpp"
#include "protocol/share_contract.hpp"

namespace sublet::agent {
namespace {

using host::Path;

struct Tool {
  std::string_view name;
  std::string_view program;
  std::string_view package;
};

constexpr std::array kTools{
    Tool{"dropbear", "dropbear", "dropbear-bin"},
    Tool{"sftp-server", "/usr/lib/openssh/sftp-server", "openssh-sftp-server"},
    Tool{"scp", "/usr/bin/scp", "openssh-client"},
    Tool{"ssh", "/usr/bin/ssh", "openssh-client"},
    Tool{"rsync", "/usr/bin/rsync", "rsync"},
    Tool{"sh", "busybox", "busybox-static"}};

// From each place in the toolbox to the host's file.
using Contents = std::map<Path, Path>;

Result<> add_libraries(Contents& contents, const Path& program) {
  // A static program makes ldd fail, and needs nothing.
  const std::string listing = TRY(host::execute({.arguments = {"ldd", program}})).output;
  for (const std::string_view line : text::split(listing, '\n')) {
    const auto words = text::words(line);
    if (words.size() >= 3 && words[1] == "=>")
      contents[Path("lib") / Path(words[0]).filename()] = words[2];
    if (words.size() == 2 && words[0].starts_with('/')) contents["lib/ld.so"] = words[0];
  }
  return {};
}

Result<Contents> list_contents() {
  Contents contents{{"bin/init", host::helper_folder() / "pod-init"},
                    {"lib/pod-account.so", host::helper_folder() / "pod-account.so"}};
  for (const char* shim : {protocol::share::kCudaShim, protocol::share::kNvmlShim})
    contents[Path("shim") / shim] = host::helper_folder() / "shim" / shim;
  for (const Tool& tool : kTools) {
    const auto program = host::find_program(tool.program);
    if (!program) return internal("{} is missing; install {}", tool.program, tool.package);
    contents[Path("libexec") / tool.name] = *program;
    TRY(add_libraries(contents, *program));
  }
  return contents;
}

Result<std::string> version_of(const Contents& contents) {
  std::string stamps;
  for (const auto& [place, file] : contents) {
    struct stat info{};
    if (stat(file.c_str(), &info) != 0) return system_failure("find", file.native());
    stamps += fmt::format("{} {} {}\n", place.native(), info.st_size, info.st_mtime);
  }
  return crypto::sha256_hex(stamps).substr(0, 16);
}

}  // namespace

std::vector<std::string> missing_tool_packages() {
  std::vector<std::string> missing;
  for (const Tool& tool : kTools) {
    if (!host::find_program(tool.program) && std::ranges::count(missing, tool.package) == 0)
      missing.emplace_back(tool.package);
  }
  return missing;
}

Result<Path> prepare_toolbox(const Layout& layout) {
  const Contents contents = TRY(list_contents());
  Path folder = layout.data() / "tools" / TRY(version_of(contents));
  if (host::exists(folder / "complete")) return folder;
  for (const Path& each : {folder.parent_path(), folder, folder / "bin", folder / "lib",
                           folder / "libexec", folder / "shim"}) {
    TRY(host::make_folder(each, 0755));
  }
  for (const auto& [place, file] : contents) {
    TRY(host::write_file(folder / place, TRY(host::read_file(file)), {.mode = 0755}));
  }
  for (const char* name : {"login", "vm", "scp", "ssh", "rsync"})
    TRY(host::make_symlink("init", folder / "bin" / name));
  TRY(host::write_file(folder / "complete", "", {.mode = 0644}));
  return folder;
}

Result<> remove_other_toolboxes(const Path& current) {
  for (const Path& folder : host::list_folder(current.parent_path())) {
    if (folder != current) TRY(host::remove_tree(folder));
  }
  return {};
}

}  // namespace sublet::agent
