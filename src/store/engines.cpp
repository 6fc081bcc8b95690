#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "store/database.hpp"

namespace sublet::store {
namespace {

// A bounded set of connections, opened when first needed. The first that is free is always taken,
// so that the last ones do not each come to hold every statement.
class Pool {
 public:
  using Opener = std::function<Result<std::unique_ptr<Connection>>()>;

  Pool(Opener open, int size) : open_(std::move(open)), slots_(size) {}

  // Opens them all now, before any other thread can call. Each runs `first`.
  Result<> open_all(const std::string& first) {
    for (Slot& slot : slots_) {
      slot.connection = TRY(open_());
      TRY(slot.connection->script(first));
    }
    return {};
  }

  Result<> transact(const std::string& begin, const Engine::Work& work) {
    Slot& slot = take();
    Result<> result = run(slot.connection, begin, work);
    if (slot.connection && !slot.connection->is_usable()) slot.connection.reset();
    const std::scoped_lock lock(mutex_);
    slot.is_taken = false;
    returned_.notify_one();
    return result;
  }

 private:
  struct Slot {
    std::unique_ptr<Connection> connection;
    bool is_taken = false;
  };

  Slot& take() {
    std::unique_lock lock(mutex_);
    const auto first_free = [&] { return std::ranges::find(slots_, false, &Slot::is_taken); };
    returned_.wait(lock, [&] { return first_free() != slots_.end(); });
    Slot& slot = *first_free();
    slot.is_taken = true;
    return slot;
  }

  Result<> run(std::unique_ptr<Connection>& connection, const std::string& begin,
               const Engine::Work& work) {
    // An idle connection may have died with a restart of the database.
    if (!connection || !connection->script(begin)) {
      connection = TRY(open_());
      TRY(connection->script(begin));
    }
    Result<> result = work(*connection);
    if (result) return connection->script("COMMIT");
    (void)connection->script("ROLLBACK");
    return result;
  }

  Opener open_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Slot> slots_;
};

class PostgresEngine final : public Engine {
 public:
  explicit PostgresEngine(const std::string& url)
      : pool_([url] { return connect_postgres(url); }, 24) {}

  Result<> read(const Work& work) override {
    return pool_.transact("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work);
  }
  Result<> write(const Work& work) override {
    // A server that is paused would otherwise keep its locks from the others for ever.
    return pool_.transact(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = "
        "'10s'",
        work);
  }

 private:
  Pool pool_;
};

class FileEngine final : public Engine {
 public:
  explicit FileEngine(Pool::Opener open) : pool_(std::move(open), 1) {}

  Result<> read(const Work& work) override { return pool_.transact("BEGIN", work); }
  Result<> write(const Work& work) override { return read(work); }

 private:
  Pool pool_;
};

// Exactly one connection writes and checkpoints, which keeps clear of the WAL-reset bug in SQLite
// before 3.51.3. Writers that queue behind each other share a commit, each in its own savepoint.
class SqliteEngine final : public Engine {
 public:
  SqliteEngine(const std::string& path, std::unique_ptr<Connection> writer)
      : writer_(std::move(writer)),
        readers_([path] { return connect_sqlite(path, Access::read_only); }, 4) {}

  // A server that has run out of descriptors can then still read.
  Result<> open_readers() { return readers_.open_all("PRAGMA schema_version"); }

  Result<> read(const Work& work) override { return readers_.transact("BEGIN", work); }

  Result<> write(const Work& work) override {
    ++queued_;
    std::unique_lock lock(mutex_);
    --queued_;
    if (!group_) {
      TRY(writer_->script("BEGIN IMMEDIATE"));
      group_ = std::make_shared<Group>();
    }
    const std::shared_ptr<Group> group = group_;
    Result<> result = writer_->script("SAVEPOINT work");
    if (result) result = work(*writer_);
    // A full disk or an I/O error makes SQLite abandon the whole transaction, and this fail.
    const Result<> kept =
        writer_->script(result ? "RELEASE work" : "ROLLBACK TO work; RELEASE work");
    if (!kept) {
      finish(result ? kept
                    : fail(ErrorKind::unavailable, "database_unavailable", "{}",
                           result.error().detail));
    } else if (queued_ == 0 || ++group->size >= kLargestGroup) {
      finish(writer_->script("COMMIT"));
    }
    // Even a refusal waits, because it may rest on work that is not yet durable.
    finished_.wait(lock, [&] { return group->outcome.has_value(); });
    return *group->outcome ? result : *group->outcome;
  }

 private:
  static constexpr int kLargestGroup = 64;
  struct Group {
    int size = 0;
    std::optional<Result<>> outcome;
  };

  void finish(const Result<>& outcome) {
    if (!outcome) (void)writer_->script("ROLLBACK");
    std::exchange(group_, nullptr)->outcome = outcome;
    finished_.notify_all();
  }

  std::unique_ptr<Connection> writer_;
  Pool readers_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::atomic<int> queued_ = 0;
  std::shared_ptr<Group> group_;
};

}  // namespace

bool is_postgres_url(std::string_view location) {
  return location.starts_with("postgres://") || location.starts_with("postgresql://");
}

Result<std::unique_ptr<Engine>> open_file_engine(const std::string& path, Access access) {
  return std::make_unique<FileEngine>([path, access]() -> Result<std::unique_ptr<Connection>> {
    auto connection = TRY(connect_sqlite(path, access));
    if (access == Access::read_write) TRY(connection->script("PRAGMA journal_mode = DELETE"));
    return connection;
  });
}

Result<std::unique_ptr<Engine>> open_engine(const std::string& location) {
  if (is_postgres_url(location)) return std::make_unique<PostgresEngine>(location);
  auto engine =
      std::make_unique<SqliteEngine>(location, TRY(connect_sqlite(location, Access::read_write)));
  TRY(engine->open_readers());
  return engine;
}

}  // namespace sublet::store
