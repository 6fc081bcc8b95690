#include "net/wire.hpp"

#include "net/stream.hpp"

namespace sublet::net {

// Thousands of connections may each wait with a buffer, so it grows only for one that fills it.
constexpr size_t kLeastWireBuffer = 4096, kMostWireBuffer = 65536;

Wire::Wire(const Stream& stream, std::string_view early)
    : stream_(stream.share()),
      buffer_(std::max(kLeastWireBuffer, early.size())),
      last_(early.size()) {
  std::ranges::copy(early, buffer_.begin());
  stream_->never_expire();
}

Wire::~Wire() = default;

void Wire::read() {
  if (reading_ || closed_) return;
  reading_ = true;
  if (first_ > 0) std::ranges::copy(input(), buffer_.begin());
  last_ -= std::exchange(first_, 0);
  if (last_ == buffer_.size() || (was_filled_ && buffer_.size() < kMostWireBuffer))
    buffer_.resize(2 * buffer_.size());
  stream_->read_some(
      asio::buffer(buffer_) + last_,
      [this, self = shared_from_this()](boost::system::error_code error, size_t size) {
        reading_ = false;
        last_ += size;
        was_filled_ = last_ == buffer_.size();
        if (error) return end();
        if (owner_ != nullptr) owner_->on_input();
      });
}

void Wire::send(std::string_view bytes) {
  if (closed_) return;
  const bool is_writing = backlog() > 0;
  if (!is_writing) bytes.remove_prefix(stream_->write_now(bytes));
  if (bytes.empty()) return;
  queued_ += bytes;
  if (!is_writing) write_backlog();
}

void Wire::write_backlog() {
  if (sent_ == sending_.size()) {
    sending_ = std::exchange(queued_, {});
    sent_ = 0;
  }
  stream_->write_some(
      asio::buffer(sending_) + sent_,
      [this, self = shared_from_this()](boost::system::error_code error, size_t size) {
        sent_ += size;
        if (error) return end();
        if (backlog() > 0) return write_backlog();
        std::string().swap(sending_);
        sent_ = 0;
        if (owner_ != nullptr) owner_->on_sent();
      });
}

void Wire::finish_sending() { stream_->finish_sending(); }

void Wire::close() {
  closed_ = true;
  owner_ = nullptr;
  stream_->close();
}

void Wire::end() {
  Owner* owner = owner_;
  close();
  if (owner != nullptr) owner->on_end();
}

}  // namespace sublet::net
