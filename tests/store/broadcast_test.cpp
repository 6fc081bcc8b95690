#include "store/broadcast.hpp"

#include "support/databases.hpp"

namespace sublet {
namespace {

class Hearer {
 public:
  explicit Hearer(const std::string& url)
      : line(url, [this](const std::string& topic) {
          const std::scoped_lock lock(mutex_);
          heard_.insert(topic);
        }) {}

  size_t count(const std::string& topic) {
    const std::scoped_lock lock(mutex_);
    return heard_.count(topic);
  }

 private:
  std::mutex mutex_;
  std::multiset<std::string> heard_;

 public:
  store::Broadcast line;
};

TEST(Broadcasts, ReachTheOtherServersOnceAndGoOnAfterTheConnectionsAreLost) {
  const Scratch scratch;
  const std::string url = empty_database(store::Dialect::postgres, scratch);
  Hearer first(url), second(url);
  const auto await_contact = [&](const std::string& greeting) {
    eventually(
        [&] {
          first.line.send(greeting);
          return second.count(greeting) > 0;
        },
        "a topic arrive");
  };
  await_contact("hello");

  // More than one message holds.
  const auto topic = [](int number) { return fmt::format("it's topic {:0100}", number); };
  for (int number = 0; number < 500; ++number) first.line.send(topic(number));
  eventually([&] { return second.count(topic(499)) > 0; }, "the last topic arrive");
  for (int number = 0; number < 500; ++number) {
    EXPECT_EQ(second.count(topic(number)), 1);
    EXPECT_EQ(first.count(topic(number)), 0);
  }

  drop_postgres_connections();
  await_contact("hello again");
}

}  // namespace
}  // namespace sublet
