#include "store/broadcast.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/wakeup.hpp"
#include "store/postgres.hpp"

namespace sublet::store {
namespace {

constexpr size_t kLongestMessage = 7900;  // PostgreSQL takes less than 8,000 bytes.
constexpr size_t kMostUnsent = 100'000;

Result<> went_well(PGconn* connection, PGresult* reply) {
  const ExecStatusType status = PQresultStatus(reply);
  PQclear(reply);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return {};
  return internal("PostgreSQL: {}", text::printable(text::trim(PQerrorMessage(connection))));
}

}  // namespace

Broadcast::Broadcast(std::string url, Database::Listener hear)
    : url_(std::move(url)), hear_(std::move(hear)), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  require(bell_ >= 0, "an event descriptor");
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (std::string last_error; !stop.stop_requested(); pause_for(stop, 500ms)) {
      const Result<> ended = converse(stop);
      if (!ended && std::exchange(last_error, ended.error().detail) != ended.error().detail)
        log::succeeded(ended, "hear from the other servers");
    }
  });
}

Broadcast::~Broadcast() {
  thread_.request_stop();
  eventfd_write(bell_, 1);
  thread_.join();
  close(bell_);
}

void Broadcast::send(const std::string& topic) {
  const std::scoped_lock lock(mutex_);
  if (unsent_.empty()) eventfd_write(bell_, 1);
  if (topic.size() < kLongestMessage && unsent_.size() < kMostUnsent) unsent_.insert(topic);
}

std::vector<std::string> Broadcast::take_messages() {
  const std::scoped_lock lock(mutex_);
  eventfd_t rings = 0;
  eventfd_read(bell_, &rings);
  std::vector<std::string> messages;
  for (const std::string& topic : std::exchange(unsent_, {})) {
    if (messages.empty() || messages.back().size() + topic.size() >= kLongestMessage) {
      messages.push_back(topic);
    } else {
      messages.back() += "\n" + topic;
    }
  }
  return messages;
}

Result<> Broadcast::converse(const std::stop_token& stop) {
  const PostgresHandle handle = TRY(open_postgres(url_));
  PGconn* connection = handle.get();
  TRY(went_well(connection, PQexec(connection, "SET synchronous_commit = off; LISTEN sublet")));
  while (!stop.stop_requested()) {
    for (const std::string& message : take_messages()) {
      const char* text = message.c_str();
      TRY(went_well(connection, PQexecParams(connection, "SELECT pg_notify('sublet', $1)", 1,
                                             nullptr, &text, nullptr, nullptr, 0)));
    }
    if (PQconsumeInput(connection) == 0) return went_well(connection, nullptr);
    while (const std::unique_ptr<PGnotify, decltype(&PQfreemem)> heard{PQnotifies(connection),
                                                                       &PQfreemem}) {
      if (heard->be_pid == PQbackendPID(connection)) continue;
      for (const std::string_view topic : text::split(heard->extra, '\n'))
        hear_(std::string(topic));
    }
    std::array<pollfd, 2> waits{{{PQsocket(connection), POLLIN}, {bell_, POLLIN}}};
    poll(waits.data(), waits.size(), 1000);
  }
  return {};
}

}  // namespace sublet::store
