// Runs transactions on SQLite or PostgreSQL.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "store/tx.hpp"

namespace sublet::store {

// How a kind of database begins, commits and rolls back.
class Engine {
 public:
  using Work = std::function<Result<>(Connection&)>;
  virtual ~Engine() = default;
  virtual Result<> read(const Work& work) = 0;
  virtual Result<> write(const Work& work) = 0;
};

bool is_postgres_url(std::string_view location);
// `location` is a postgres:// URL or the path of a SQLite file.
Result<std::unique_ptr<Engine>> open_engine(const std::string& location);

// A SQLite file that nothing else uses. It has no log beside it, so it can be read where nothing
// can be written.
Result<std::unique_ptr<Engine>> open_file_engine(const std::string& path, Access access);

class Database {
 public:
  using Listener = std::function<void(const std::string& topic)>;
  using Fence = std::function<Result<>(Tx&, Access)>;

  Database(std::unique_ptr<Engine> engine, const Clock& clock, Random& random)
      : engine_(std::move(engine)), clock_(clock), random_(random) {}

  // The same database, in which each transaction must first pass the fence.
  Database(Database& whole, Fence fence)
      : whole_(&whole), fence_(std::move(fence)), clock_(whole.clock_), random_(whole.random_) {}

  // Hears of each topic after its transaction commits. Set it before other threads start.
  void listen(Listener listener) { listener_ = std::move(listener); }
  // For a topic that no transaction is behind.
  void announce(const std::string& topic) const;

  // Sees one snapshot.
  template <class F>
  auto read(F&& work) {
    return transact(Access::read_only, work);
  }

  // Durable when it returns. An error undoes the work. After `contention` the work runs again,
  // so it must change nothing outside the transaction.
  template <class F>
  auto write(F&& work) {
    return transact(Access::read_write, work);
  }

  Result<> run(Access access, const std::function<Result<>(Tx&)>& work);

 private:
  template <class F>
  std::invoke_result_t<F&, Tx&> transact(Access access, F& work) {
    std::invoke_result_t<F&, Tx&> result = std::unexpected(Error());
    TRY(run(access, [&](Tx& tx) -> Result<> {
      result = work(tx);
      if (!result) return std::unexpected(result.error());
      return {};
    }));
    return result;
  }

  Database* whole_ = nullptr;
  Fence fence_;
  std::unique_ptr<Engine> engine_;
  const Clock& clock_;
  Random& random_;
  Listener listener_;
};

}  // namespace sublet::store
