#include "gateway/link.hpp"

namespace sublet::gateway {

constexpr size_t kMostKeptBody = 65536;

Link::Link(std::shared_ptr<net::Wire> wire) : wire_(std::move(wire)) { wire_->hand_to(this); }

void Link::send(std::string_view request, User& user) {
  user_ = &user;
  ++uses_;
  has_heard_ = false;
  body.clear();
  reply.begin_next();
  wire_->send(request);
  wire_->read();
}

void Link::release(Duration now) {
  user_ = nullptr;
  idle_since_ = now;
  if (body.capacity() > kMostKeptBody) std::string().swap(body);
  if (!reply.keeps_alive() || wire_->backlog() > 0) return close();
  wire_->read();
}

void Link::close() {
  user_ = nullptr;
  is_open_ = false;
  wire_->close();
}

void Link::on_input() {
  const auto self = shared_from_this();
  has_heard_ = true;
  std::string_view bytes = wire_->input();
  bool is_sound = !reply.read_head(bytes);
  while (is_sound && reply.has_head() && reply.status() / 100 == 1) {
    reply.begin_next();
    is_sound = !reply.read_head(bytes);
  }
  if (is_sound && reply.has_head()) is_sound = !reply.read_body(bytes, body);
  wire_->consume_to(bytes);
  // Bytes that nobody asked for must never be taken for the next tenant's reply.
  if (!is_sound || (reply.is_done() && !bytes.empty()) ||
      (user_ == nullptr && body.size() > kMostKeptBody)) {
    User* user = user_;
    close();
    if (user != nullptr) user->on_break();
  } else if (user_ == nullptr || !reply.has_head() || user_->on_reply()) {
    wire_->read();
  }
}

void Link::on_end() {
  const auto self = shared_from_this();
  is_open_ = false;
  reply.read_end();
  if (user_ != nullptr && reply.is_done()) user_->on_reply();
  if (User* user = std::exchange(user_, nullptr)) user->on_break();
}

}  // namespace sublet::gateway
