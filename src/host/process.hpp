// Child processes, always started from an argument vector and never through a shell.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "host/files.hpp"

namespace sublet::host {

using Arguments = std::vector<std::string>;

struct Command {
  Arguments arguments;
  // NAME=value. A child sees only these and a standard PATH, unless it inherits ours too.
  std::vector<std::string> environment;
  bool inherit_environment = false;
  std::string input;
  Path folder;  // Where it runs; ours unless given.
  // Sent to the child if the thread that started it ends first; 0 lets the child finish.
  int orphan_signal = 0;
  Duration timeout = 2min;
  // Asked a few times a second while the child runs. An error ends the child and is returned.
  std::function<Result<>(pid_t)> watch;
};

struct Outcome {
  int status = 0;  // As a shell gives it: 128 + N for signal N.
  std::string output;
  std::string errors;
};

// Streams go through files in memory, so no pipe can fill or be held open by a grandchild.
Result<Descriptor> memory_file(std::string_view content = {});
// By which a child can open one of ours.
Path path_of(const Descriptor& file);

// A process named by a descriptor, so that a reused id cannot be mistaken for it.
class Process {
 public:
  static std::optional<Process> find(pid_t pid);

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  bool ends_within(Duration span) const;
  bool is_running() const { return !ends_within(0ms); }

 private:
  Process(pid_t pid, Descriptor handle) : pid_(pid), handle_(std::move(handle)) {}

  pid_t pid_;
  Descriptor handle_;
};

// A child in a session of its own. It is killed if it still runs when this is destroyed.
class Child {
 public:
  static Result<Child> start(const Command& command, const Descriptor& output,
                             const Descriptor& errors);
  Child(Child&& other) noexcept
      : process_(std::exchange(other.process_, {})), status_(other.status_) {}
  Child& operator=(Child&&) = delete;
  ~Child();

  pid_t pid() const { return process_->pid(); }
  void signal(int number) const { process_->signal(number); }
  // The exit status, once there is one.
  std::optional<int> wait(Duration most);

 private:
  explicit Child(Process process) : process_(std::move(process)) {}

  std::optional<Process> process_;
  std::optional<int> status_;
};

// Runs a program to its end, whatever its status.
Result<Outcome> execute(const Command& command);
// The same within `timeout`, unless `stop` is asked for first. The child never outlives its caller.
Result<Outcome> execute(Command command, Duration timeout, const std::stop_token& stop);
// Its output, or an error with what it complained of.
Result<std::string> run(const Command& command);
inline Result<std::string> run(Arguments arguments) {
  return run(Command{.arguments = std::move(arguments)});
}

// Replaces this process with another program, and so returns only on failure.
Result<> become(const Arguments& arguments);

// Looks in PATH, then in the standard system folders.
std::optional<Path> find_program(std::string_view name);
Path own_program();
// The helpers installed beside the program: ../lib/sublet.
Path helper_folder();

// Call before starting threads, so that SIGINT, SIGTERM and SIGHUP go only to `await_stop_signal`.
// It also ignores SIGPIPE, so that a write to a peer that has gone is an error like any other.
void hold_stop_signals();
std::optional<int> await_stop_signal(Duration most);
// Raises the soft limit on open files to the hard one.
void allow_many_files();

}  // namespace sublet::host
