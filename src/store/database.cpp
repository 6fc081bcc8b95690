#include "store/database.hpp"

namespace sublet::store {

Result<> Database::run(Access access, const std::function<Result<>(Tx&)>& work) {
  if (whole_ != nullptr) {
    return whole_->run(access, [&](Tx& tx) -> Result<> {
      TRY(fence_(tx, access));
      return work(tx);
    });
  }
  constexpr int kMostAttempts = 20;
  Effects effects;
  const Engine::Work attempt = [&](Connection& connection) -> Result<> {
    effects = {};
    Tx tx(connection, clock_, random_, effects);
    // Left to fly, an exception would leave half of the work in a commit that others share.
    try {
      return work(tx);
    } catch (const std::exception& error) {
      return internal("a transaction threw: {}", error.what());
    }
  };
  for (int attempts = 1;; ++attempts) {
    Result<> result =
        access == Access::read_only ? engine_->read(attempt) : engine_->write(attempt);
    if (result) break;
    if (result.error().kind != ErrorKind::contention || attempts == kMostAttempts) return result;
  }
  for (const auto& action : effects.actions) action();
  for (const std::string& topic : effects.topics) announce(topic);
  return {};
}

void Database::announce(const std::string& topic) const {
  if (whole_ != nullptr) whole_->announce(topic);
  if (listener_) listener_(topic);
}

}  // namespace sublet::store
