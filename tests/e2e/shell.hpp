// Runs the built program, and stock tools, as a user at a shell would.
#pragma once

#include "protocol/leases.hpp"
#include "support/scratch.hpp"

namespace sublet {

// The standard output of a command that must succeed.
std::string sh(const std::string& command,
               std::source_location where = std::source_location::current());

// Someone with their own home folder and environment, and `sublet` on their PATH.
class User {
 public:
  host::Outcome attempt(const std::string& command) const;
  // The trimmed output of a command that must succeed.
  std::string run(const std::string& command,
                  std::source_location where = std::source_location::current()) const;
  // What a command that must fail complained of, after its status: "1: error: ...".
  std::string fail(const std::string& command) const;

  template <class T>
  T json(const std::string& command) const {
    return must(json::parse<T>(run(command + " --json")));
  }
  protocol::Lease launch(const std::string& arguments) const;
  protocol::Lease lease(const std::string& name) const;
  void await_state(const std::string& name, protocol::LeaseState state) const;
  // Runs a script in the pod, through `sublet ssh`.
  std::string inside(const std::string& name, const std::string& script,
                     std::source_location where = std::source_location::current()) const;
  // Options with which stock ssh, scp and sftp reach the pod as the host "pod".
  std::string ssh_options(const protocol::Lease& lease,
                          const std::string& key = ".config/sublet/id_ed25519") const;

  Scratch home;
  host::Path programs = build_folder() / "bin";
  std::map<std::string, std::string> environment;
};

// A program in the background, whose output is shown if the test fails. $SUBLET_DAEMON names
// another build to run in place of `sublet`.
class Daemon {
 public:
  explicit Daemon(host::Arguments arguments, std::vector<std::string> environment = {});
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  void start();
  pid_t pid() const { return child_->pid(); }
  void signal(int number) const { child_->signal(number); }
  // Returns its exit status.
  int stop(int signal);
  bool is_running() { return !child_->wait(0ms); }
  std::string output() const { return host::read_file(scratch_ / "output").value_or(""); }

 private:
  Scratch scratch_;
  host::Command command_;
  std::optional<host::Child> child_;
};

bool is_listening(int port);
void show_if_failing(const std::string& title, const std::string& log);

}  // namespace sublet
