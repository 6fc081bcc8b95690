// Does what repairs ask of the node. Each task has a thread, and is safe to do again after a
// restart.
#pragma once

#include <list>
#include <shared_mutex>

#include "agent/health/monitor.hpp"
#include "agent/spool.hpp"
#include "base/wakeup.hpp"
#include "protocol/api_client.hpp"

namespace sublet::agent {

class Tasks {
 public:
  Tasks(const Workshop& shop, const Monitor& monitor, Spool& spool, Wakeup& report,
        std::function<protocol::ApiClient()> connect)
      : shop_(shop),
        monitor_(monitor),
        spool_(spool),
        report_(report),
        connect_(std::move(connect)) {}

  // Begins those that are new, and calls off those that are no longer listed.
  void want(std::span<const protocol::Task> tasks);
  std::vector<protocol::TaskResult> results() const;
  void acknowledge(std::span<const protocol::TaskResult> sent);

 private:
  struct Job {
    std::string id;
    bool has_ended = false;
    std::optional<protocol::TaskResult> result;
    std::jthread thread;
  };

  Result<> perform(const protocol::Task& task, protocol::TaskResult& result,
                   const std::stop_token& stop);
  Result<> await_pauses(std::span<const std::string> gpus, const std::stop_token& stop) const;
  Result<> run(host::Arguments arguments, std::vector<std::string> environment,
               Duration timeout) const;
  std::string collect() const;
  Result<> reset(const protocol::Task& task, const std::stop_token& stop);
  Result<> reboot(const protocol::Task& task, const std::stop_token& stop);
  Result<> upgrade(const protocol::Task& task, const std::stop_token& stop);
  Result<> validate(const protocol::Task& task, protocol::TaskResult& result,
                    const std::stop_token& stop);

  const Workshop& shop_;
  const Monitor& monitor_;
  Spool& spool_;
  Wakeup& report_;
  std::function<protocol::ApiClient()> connect_;
  mutable std::shared_mutex driver_;  // A reset or an upgrade needs it to itself.
  mutable std::mutex mutex_;
  std::list<Job> jobs_;
};

}  // namespace sublet::agent
