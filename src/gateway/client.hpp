// A client's connection, for as long as its requests are the gateway's.
#pragma once

#include "gateway/call.hpp"
#include "gateway/errands.hpp"

namespace sublet::gateway {

class Client final : net::Wire::Owner, Call::Caller, public std::enable_shared_from_this<Client> {
 public:
  Client(Hall& hall, const net::Lane& lane, std::shared_ptr<net::Wire> wire, std::string peer,
         std::function<void(bool)> leave)
      : hall_(hall),
        lane_(lane),
        wire_(std::move(wire)),
        peer_(std::move(peer)),
        leave_(std::move(leave)) {}

  void start();
  void check_time(Duration now);
  // It leaves once its request is answered.
  void wind_down();
  void drop() { leave(false); }

 private:
  enum class State {
    between,
    head,
    identifying,
    body,
    uploading,
    working,
    downloading,
    closing,
    gone
  };

  void on_input() override { advance(); }
  void on_sent() override;
  void on_end() override { leave(false); }
  void on_answer(int status, std::string_view body) override;
  void on_refusal(const net::Refusal& refusal, Duration retry_after) override;
  bool on_events(std::string_view events, bool is_last) override;

  void advance();
  // Each returns whether there is more to do at once.
  bool step();
  bool await_request();
  bool read_head();
  bool read_body();
  bool read_upload();
  bool send_part();
  bool linger();

  void identify();
  void take_pass(std::shared_ptr<Pass> pass);
  void run_errand(std::string_view path);
  // Runs `work` on a worker, and hands its value to `done` if the client is still there.
  template <class Work, class Done>
  void await(Work work, Done done);
  // Appends what has come of the body to `body_`. False if the request has been refused.
  bool take_body();
  void release_body();

  void write_head(int status, std::string_view type, std::optional<size_t> length,
                  std::string_view more = {});
  void refuse(const Error& error);
  void finish_reply();
  void leave(bool is_usable);

  Hall& hall_;
  const net::Lane& lane_;
  std::shared_ptr<net::Wire> wire_;
  std::string peer_;
  std::function<void(bool)> leave_;
  State state_ = State::between;
  net::Incoming request_{net::Incoming::Kind::request};
  std::optional<Operation> operation_;
  std::string credential_, body_, id_;
  Footprint footprint_{hall_.memory};  // Of the body, or of a reply that has not been taken.
  int64_t most_bytes_ = 0;
  std::shared_ptr<Pass> pass_;
  std::shared_ptr<Call> call_;
  std::shared_ptr<Upload> upload_;
  std::optional<Download> download_;
  std::optional<Duration> deadline_;
  bool is_advancing_ = false, is_waiting_ = false, is_streaming_ = false, keeps_alive_ = true,
       is_winding_down_ = false, has_finished_sending_ = false, has_continued_ = false;
};

}  // namespace sublet::gateway
