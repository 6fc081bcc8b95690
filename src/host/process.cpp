#include "host/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/text.hpp"

namespace sublet::host {
namespace {

constexpr std::string_view kSystemPath =
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
constexpr size_t kMostOutput = 16 * kMiB;

Result<std::string> content_of(const Descriptor& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_from(file, kMostOutput);
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> all = command.environment;
  const auto add_unless_set = [&](std::string_view entry) {
    const std::string_view name = entry.substr(0, entry.find('=') + 1);
    if (std::ranges::none_of(all, [&](auto& set) { return set.starts_with(name); })) {
      all.emplace_back(entry);
    }
  };
  for (char** entry = environ; command.inherit_environment && *entry != nullptr; ++entry) {
    add_unless_set(*entry);
  }
  add_unless_set(fmt::format("PATH={}", kSystemPath));
  return all;
}

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  return signals;
}

}  // namespace

Result<Descriptor> memory_file(std::string_view content) {
  Descriptor file(memfd_create("stream", MFD_CLOEXEC));
  if (!file || fchmod(file.get(), 0600) != 0) return system_failure("create a file in memory");
  TRY(write_to(file, content));
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

Path path_of(const Descriptor& file) { return fmt::format("/proc/{}/fd/{}", getpid(), file.get()); }

std::optional<Process> Process::find(pid_t pid) {
  Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle) return std::nullopt;
  return Process(pid, std::move(handle));
}

void Process::signal(int number) const {
  syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0);
}

bool Process::ends_within(Duration span) const {
  pollfd entry{.fd = handle_.get(), .events = POLLIN};
  return poll(&entry, 1, static_cast<int>(span.count())) > 0;
}

Result<Child> Child::start(const Command& command, const Descriptor& output,
                           const Descriptor& errors) {
  const auto program = find_program(command.arguments.front());
  if (!program) {
    return fail(ErrorKind::unavailable, "missing_program", "{} is not installed",
                command.arguments.front());
  }
  const Descriptor input = TRY(memory_file(command.input));
  const std::vector<std::string> environment = environment_of(command);
  const std::vector<char*> argv = pointers_to(command.arguments);
  const std::vector<char*> envp = pointers_to(environment);
  const pid_t pid = fork();
  if (pid < 0) return system_failure("start", program->native());
  if (pid == 0) {
    setsid();
    umask(022);
    if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) _exit(127);
    prctl(PR_SET_PDEATHSIG, command.orphan_signal);
    std::signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    dup2(input.get(), STDIN_FILENO);
    dup2(output.get(), STDOUT_FILENO);
    dup2(errors.get(), STDERR_FILENO);
    syscall(SYS_close_range, 3, ~0U, 0);
    execve(program->c_str(), argv.data(), envp.data());
    _exit(127);
  }
  auto process = Process::find(pid);
  if (process) return Child(*std::move(process));
  const auto error = system_failure("watch", program->native());
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
  return error;
}

Child::~Child() {
  if (!process_ || status_) return;
  signal(SIGKILL);
  kill(-pid(), SIGKILL);
  // A process stuck in a driver may never end, and must not take the caller with it.
  wait(2s);
}

std::optional<int> Child::wait(Duration most) {
  if (!status_ && process_->ends_within(most)) {
    int status = 0;
    waitpid(pid(), &status, 0);
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_;
}

Result<Outcome> execute(const Command& command) {
  const Descriptor output = TRY(memory_file());
  const Descriptor errors = TRY(memory_file());
  Child child = TRY(Child::start(command, output, errors));
  const Duration deadline = monotonic_now() + command.timeout;
  std::optional<int> status;
  while (!(status = child.wait(200ms))) {
    if (command.watch) TRY(command.watch(child.pid()));
    if (monotonic_now() > deadline) {
      return fail(ErrorKind::unavailable, "timed_out", "{} did not finish within {}",
                  command.arguments.front(), format_duration(command.timeout));
    }
  }
  return Outcome{*status, TRY(content_of(output)), TRY(content_of(errors))};
}

Result<Outcome> execute(Command command, Duration timeout, const std::stop_token& stop) {
  command.timeout = timeout;
  command.orphan_signal = SIGKILL;
  command.watch = [&](pid_t) {
    return stop.stop_requested() ? internal("it was called off") : Result<>();
  };
  return execute(command);
}

Result<std::string> run(const Command& command) {
  Outcome outcome = TRY(execute(command));
  if (outcome.status == 0) return std::move(outcome.output);
  const std::string_view complaint = text::trim(outcome.errors);
  constexpr size_t kKept = 1000;
  return internal(
      "{} failed with status {}: {}", Path(command.arguments.front()).filename().native(),
      outcome.status,
      text::printable(complaint.substr(std::max(complaint.size(), kKept) - kKept), kKept));
}

Result<> become(const Arguments& arguments) {
  execvp(arguments.front().c_str(), pointers_to(arguments).data());
  return system_failure("run", arguments.front());
}

std::optional<Path> find_program(std::string_view name) {
  const auto runs = [](const Path& path) { return access(path.c_str(), X_OK) == 0; };
  if (name.contains('/')) return runs(name) ? std::optional<Path>(name) : std::nullopt;
  const char* own = std::getenv("PATH");
  const std::string folders = fmt::format("{}:{}", own == nullptr ? "" : own, kSystemPath);
  for (const std::string_view folder : text::split(folders, ':')) {
    if (folder.starts_with('/') && runs(Path(folder) / name)) return Path(folder) / name;
  }
  return std::nullopt;
}

Path own_program() {
  // Remembered, because the link stops leading anywhere once an upgrade replaces the file.
  static const Path path = resolve("/proc/self/exe");
  return path;
}

Path helper_folder() { return own_program().parent_path().parent_path() / "lib/sublet"; }

void hold_stop_signals() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A shell starts background jobs with SIGINT ignored, and children would inherit that.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
}

std::optional<int> await_stop_signal(Duration most) {
  const sigset_t signals = stop_signals();
  const timespec span{.tv_sec = most / 1s, .tv_nsec = (most % 1s) / 1ns};
  const int number = sigtimedwait(&signals, nullptr, &span);
  return number > 0 ? std::optional(number) : std::nullopt;
}

void allow_many_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace sublet::host
