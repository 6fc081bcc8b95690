// A process's place in its share: its row in the ledger, its link to the agent, and the thread that
// tends both. None of it exists until the process first uses CUDA.
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <sys/prctl.h>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "account.hpp"
#include "pacer.hpp"

using namespace shim;

namespace {

enum class Standing { outside, member, forked };

constinit Mutex joining;
constinit std::atomic<Standing> standing = Standing::outside;
// Held while the thread calls the driver, so that it stops before the driver shuts down.
constinit Mutex tending;
constinit bool exiting = false;
constinit int link_to_agent = -1, bell = -1;

// With no agent, launches go unpaced: its restart must not stop anyone's work.
void lose_agent() {
  pacer::set_link(-1, bell);
  pacer::set_grant(contract::Grant::free);
  close(std::exchange(link_to_agent, -1));
}

void call_agent() {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::strncpy(address.sun_path, beside_shim(contract::kSocket).data(),
               sizeof address.sun_path - 1);
  link_to_agent = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (connect(link_to_agent, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    return lose_agent();
  pacer::set_link(link_to_agent, bell);
}

void listen_for(Nanoseconds most) {
  static constinit int32_t host_pid = 0;
  std::array<pollfd, 2> sources{{{bell, POLLIN, 0}, {link_to_agent, POLLIN, 0}}};
  const timespec span{most / kSecond, most % kSecond};
  ppoll(sources.data(), sources.size(), &span, nullptr);
  if (eventfd_t rings = 0; sources[0].revents != 0) eventfd_read(bell, &rings);
  for (contract::Message message; sources[1].revents != 0;) {
    const ssize_t got = recv(link_to_agent, &message, sizeof message, 0);
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (!message.is_sound(got)) return lose_agent();
    if (std::exchange(host_pid, message.host_pid) != message.host_pid)
      account::set_host_pid(host_pid);
    pacer::set_grant(message.grant);
  }
}

void* tend(void*) {
  // So that asking after an event cannot spoil another thread's capture.
  unsigned mode = kCaptureRelaxed;
  real::cuThreadExchangeStreamCaptureMode(&mode);
  // The default slack is as long as a short kernel.
  prctl(PR_SET_TIMERSLACK, kMicrosecond);
  for (Nanoseconds called_at = now(), measured_at = now(), pause = 0;; listen_for(pause)) {
    const Lock lock(tending);
    if (exiting) return nullptr;
    if (link_to_agent < 0 && now() - called_at > 200 * kMillisecond) {
      called_at = now();
      call_agent();
    }
    if (now() - measured_at > kSecond) {
      measured_at = now();
      Change().measure();
    }
    pause = std::min(pacer::tend(), link_to_agent < 0 ? 250 * kMillisecond : kSecond);
  }
}

bool start_thread() {
  // It inherits this mask, and so takes none of the program's signals.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, &tend, nullptr) == 0;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return started;
}

// CUDA does not work in the child of a process that used it, so the child only has to let go.
void leave_after_fork() {
  standing = Standing::forked;
  pacer::set_tended(false);
  close(std::exchange(link_to_agent, -1));
  close(std::exchange(bell, -1));
}

void stop_at_exit() {
  if (standing != Standing::member) return;
  const Lock lock(tending);
  exiting = true;
  pacer::set_tended(false);
  pacer::set_grant(contract::Grant::free);
}

// A look-up takes the loader's lock, and a library's constructor that holds it may wait for one of
// the shim's. So none is left to happen under those.
void look_up_driver() {
#define SUBLET_LOOK_UP(name, ...) real::name.function();
  SUBLET_CUDA_FUNCTIONS(SUBLET_LOOK_UP)
#undef SUBLET_LOOK_UP
  Listing().read();
}

Status become_member() {
  if (limits() == nullptr) return kNotInitialised;
  look_up_driver();
  const Lock lock(joining);
  if (standing == Standing::member) return kSuccess;
  if (!account::open()) {
    std::fprintf(stderr, "sublet: at most %d processes can use a GPU share at once\n",
                 contract::kMostProcesses);
    return kOutOfMemory;
  }
  bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  call_agent();
  if (link_to_agent >= 0) listen_for(kSecond);
  if (!start_thread()) {
    lose_agent();
    close(bell);
    return kOutOfMemory;
  }
  pacer::set_tended(true);
  pthread_atfork(nullptr, nullptr, &leave_after_fork);
  std::atexit(&stop_at_exit);
  standing = Standing::member;
  return kSuccess;
}

}  // namespace

Status shim::join() {
  const Standing now = standing;
  return now == Standing::member   ? kSuccess
         : now == Standing::forked ? kNotInitialised
                                   : become_member();
}

Status cuInit(unsigned flags) {
  if (standing == Standing::outside && limits() != nullptr && limits()->mps_percent > 0) {
    // This is how a client of MPS states its part. The value is the agent's, not the caller's.
    std::array<char, 16> percent{};
    std::snprintf(percent.data(), percent.size(), "%u", limits()->mps_percent);
    setenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", percent.data(), 1);
  }
  const Status status = real::cuInit(flags);
  return status == kSuccess ? join() : status;
}
