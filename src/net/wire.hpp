// A connection that calls its owner back, for code that runs on the I/O thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace sublet::net {

class Stream;

class Wire : public std::enable_shared_from_this<Wire> {
 public:
  // None of these is ever called from inside a call to the wire.
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void on_input() = 0;
    // The peer has closed, or the connection is broken.
    virtual void on_end() = 0;
    // A backlog has been sent.
    virtual void on_sent() {}
  };

  Wire(const Stream& stream, std::string_view early);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  void hand_to(Owner* owner) { owner_ = owner; }

  std::string_view input() const { return {buffer_.data() + first_, last_ - first_}; }
  // Takes what lies in front of `rest`, which is the tail of `input()`.
  void consume_to(std::string_view rest) { first_ = last_ - rest.size(); }
  // Asks for one more piece of input. It is also how a peer's leaving is noticed.
  void read();
  bool is_reading() const { return reading_; }

  void send(std::string_view bytes);
  size_t backlog() const { return sending_.size() - sent_ + queued_.size(); }
  // Tells the peer that nothing more will be sent.
  void finish_sending();
  // The owner hears no more.
  void close();

 private:
  void write_backlog();
  void end();

  std::unique_ptr<Stream> stream_;
  Owner* owner_ = nullptr;
  std::vector<char> buffer_;
  size_t first_ = 0, last_ = 0;
  bool reading_ = false, was_filled_ = false, closed_ = false;
  std::string sending_, queued_;
  size_t sent_ = 0;
};

}  // namespace sublet::net
