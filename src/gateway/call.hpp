// One inference request, from its limits and its hold to the last byte of its reply.
#pragma once

#include "gateway/hall.hpp"
#include "gateway/replies.hpp"

namespace sublet::gateway {

class Call final : Ticket, Link::User, public std::enable_shared_from_this<Call> {
 public:
  // After an answer, a refusal or the last events, it hears no more.
  class Caller {
   public:
    virtual ~Caller() = default;
    virtual void on_answer(int status, std::string_view body) = 0;
    virtual void on_refusal(const net::Refusal& refusal, Duration retry_after) = 0;
    // Returns whether it can take more. If not, it calls `read_on` once it can.
    virtual bool on_events(std::string_view events, bool is_last) = 0;
  };

  // What a batch stores with a line. The hold stays until then, and is the batch's to settle.
  struct Bill {
    Money held;
    control::metering::TokenUse use;
    std::string model_version;
  };

  Call(Hall& hall, std::shared_ptr<Pass> pass, Prompt prompt, Caller& caller);

  void start(Duration now);
  // The caller has gone. What was measured is billed.
  void cancel();
  void read_on();
  void check_time(Duration now);

  // Its limits and its time in the queue.
  void describe(std::string& headers) const;
  const Prompt& prompt() const { return prompt_; }
  bool reached_an_engine() const { return sends_ > 0; }
  std::optional<Bill> bill;

 private:
  Checked<> admit(Duration now, Duration& retry_after);
  void on_seated(std::shared_ptr<Replica> replica, double share_clock) override;
  void on_refused(const net::Refusal& refusal) override { refuse(refusal, 1s); }
  void connect();
  void send(std::shared_ptr<Link> link);
  bool on_reply() override;
  void on_break() override;

  void pass_whole();
  bool pass_events(std::string_view broken_by = {});
  void try_elsewhere(std::string_view why, bool is_down, int status = 503);
  void fail(const std::string& why);
  void give_up(const net::Refusal& refusal);
  void drop_link();
  void refuse(const net::Refusal& refusal, Duration retry_after);
  void leave_replica(Duration now, const protocol::TokenCounts& counts);
  // Returns who is to be told.
  Caller& settle(const protocol::TokenCounts& counts);

  Hall& hall_;
  std::shared_ptr<Pass> pass_;
  Prompt prompt_;
  Caller* caller_;
  Footprint footprint_;
  std::shared_ptr<Booking> booking_;
  Money held_;
  int64_t paced_tokens_ = 0;
  std::shared_ptr<Replica> replica_;
  std::shared_ptr<Link> link_;
  std::optional<EventFilter> filter_;
  bool is_streaming_ = false, is_paused_ = false, is_connecting_ = false;
  int sends_ = 0;
  double share_clock_ = 0;
  std::chrono::steady_clock::time_point seated_at_;
  Duration began_{}, queued_for_{}, heard_at_{};
};

}  // namespace sublet::gateway
