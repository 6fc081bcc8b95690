#include "store/database.hpp"

namespace sublet::store {

Result<> Database::run(Access access, const std::function<Result<>(Tx&)>& work) {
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
  for (const std::string& topic : effects.topics) {
    if (listener_) listener_(topic);
  }
  return {};
}

}  // namespace sublet::store
