// Decides what the audit log says of each request.
#pragma once

#include <mutex>
#include "api/routes.hpp"

namespace sublet::api {

class Auditor {
 public:
  // In the transaction that makes the change. `reply` may name what was made.
  static Result<> record_change(Tx& tx, const Route& route, const Visit& visit,
                                std::string_view reply = {});
  // Before the reply is sent, so that nothing is seen unrecorded.
  Result<> record_read(const Route& route, const Visit& visit);
  static Result<> record_failure(const Route& route, const Visit& visit, const Error& error);

 private:
  // A console polls, so one person's reads of one thing are recorded once in this time.
  static constexpr Duration kQuietTime = 15min;

  std::mutex mutex_;
  std::set<std::string> recorded_;
  Time recorded_since_;
};

}  // namespace sublet::api
