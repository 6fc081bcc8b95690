#include "gateway/client.hpp"

#include <charconv>

#include "base/log.hpp"
#include "net/http_server.hpp"

namespace sublet::gateway {
namespace {

// With more than this unsent, nothing more is read from the engine.
constexpr size_t kMostBacklog = 32 * kKiB;
constexpr std::string_view kJson = "application/json";

void add_number(std::string& out, size_t number, int base = 10) {
  std::array<char, 20> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, base).ptr);
}

}  // namespace

void Client::start() {
  wire_->hand_to(this);
  advance();
}

// A reply can come from inside a step, so the loop that is running carries on from it.
void Client::advance() {
  if (std::exchange(is_advancing_, true)) return;
  const auto self = shared_from_this();
  while (!is_waiting_ && step()) {
  }
  is_advancing_ = false;
}

bool Client::step() {
  switch (state_) {
    case State::between:
      return await_request();
    case State::head:
      return read_head();
    case State::body:
      return read_body();
    case State::uploading:
      return read_upload();
    case State::downloading:
      return send_part();
    case State::closing:
      return linger();
    case State::working:
      // This is how a client's leaving is noticed, even while the engine is silent.
      if (wire_->input().empty()) wire_->read();
      break;
    case State::identifying:
    case State::gone:
      break;
  }
  return false;
}

bool Client::await_request() {
  if (wire_->backlog() > 0) return false;
  const std::optional<bool> is_ours = lane_.takes_next(wire_->input());
  if (is_winding_down_ || (is_ours == false && !wire_->is_reading())) {
    leave(!is_winding_down_);
  } else if (is_ours != true) {
    if (!deadline_) deadline_ = monotonic_now() + net::kIdleTime;
    wire_->read();
  } else {
    request_.begin_next();
    has_continued_ = false;
    id_ = hall_.new_request_id();
    state_ = State::head;
    deadline_ = monotonic_now() + net::kTransferTime;
    return true;
  }
  return false;
}

bool Client::read_head() {
  std::string_view bytes = wire_->input();
  const auto refusal = request_.read_head(bytes);
  wire_->consume_to(bytes);
  keeps_alive_ = !refusal && request_.keeps_alive();
  if (refusal) {
    on_refusal(*refusal, {});
  } else if (!request_.has_head()) {
    wire_->read();
    return false;
  } else {
    std::string_view path = request_.target().substr(protocol::kOpenAiRoot.size());
    path = path.substr(0, path.find('?'));
    operation_ = request_.method() == "POST" ? operation_at(path) : std::nullopt;
    operation_ ? identify() : run_errand(path);
  }
  return true;
}

void Client::identify() {
  credential_.clear();
  for (const auto& [name, value] : request_.fields()) {
    if (name == "authorization" || name == "openai-project" || name == "cookie" ||
        name == "x-csrf-token")
      credential_.append(name).append(": ").append(value) += '\n';
  }
  if (auto pass = hall_.passes.find(credential_, monotonic_now()))
    return take_pass(std::move(pass));
  state_ = State::identifying;
  net::Request head = request_.request();
  head.peer_address = peer_;
  hall_.passes.ask(
      credential_,
      [&identify = hall_.identify, head = std::move(head)] {
        return identify(head, protocol::Permission::run_leases);
      },
      [self = shared_from_this()](const Result<std::shared_ptr<Pass>>& pass) {
        if (self->state_ == State::gone) return;
        pass ? self->take_pass(*pass) : self->refuse(pass.error());
        self->advance();
      });
}

void Client::take_pass(std::shared_ptr<Pass> pass) {
  pass_ = std::move(pass);
  footprint_.charge_to(pass_->who.tenant.org);
  most_bytes_ = std::min(hall_.policy().request_size.count,
                         pass_->who.limits.request_bytes.value_or(INT64_MAX));
  state_ = State::body;
}

bool Client::take_body() {
  std::string_view bytes = wire_->input();
  const size_t had = body_.size();
  auto refusal = request_.read_body(bytes, body_);
  wire_->consume_to(bytes);
  footprint_.set(body_.size());
  // A second more for each 16 kB, so that a slow sender cannot keep memory for ever.
  if (deadline_) *deadline_ += 1ms * static_cast<int64_t>((body_.size() - had) / 16);
  if (!refusal && std::cmp_greater(request_.least_length(), most_bytes_))
    refusal = net::body_too_large(most_bytes_);
  if (!refusal && footprint_.is_too_large())
    refusal = {429, "server_busy", "the server has no room for a large request; try again shortly"};
  if (refusal) {
    on_refusal(*refusal, 1s);
    return false;
  }
  if (!request_.is_done() && !std::exchange(has_continued_, true) &&
      !request_.header("expect").empty())
    wire_->send("HTTP/1.1 100 Continue\r\n\r\n");
  return true;
}

void Client::release_body() {
  footprint_.set(wire_->backlog());
  body_.capacity() > 4096 ? std::string().swap(body_) : body_.clear();
}

bool Client::read_body() {
  if (!take_body()) return true;
  if (!request_.is_done()) {
    wire_->read();
    return false;
  }
  Checked<Prompt> prompt = Prompt::read(*operation_, body_);
  release_body();
  if (!prompt) {
    on_refusal(prompt.error(), {});
    return true;
  }
  state_ = State::working;
  deadline_.reset();
  const auto call = call_ = std::make_shared<Call>(hall_, std::move(pass_), *std::move(prompt),
                                                   static_cast<Call::Caller&>(*this));
  call->start(monotonic_now());
  return true;
}

template <class Work, class Done>
void Client::await(Work work, Done done) {
  is_waiting_ = true;
  hall_.loop.ask(std::move(work), [self = shared_from_this(), done](auto result) {
    self->is_waiting_ = false;
    if (self->state_ == State::gone) return;
    result ? done(*std::move(result)) : self->refuse(result.error());
    self->advance();
  });
}

void Client::run_errand(std::string_view path) {
  net::Request head = request_.request();
  head.peer_address = peer_;
  Hall& hall = hall_;
  if (path == "files") {
    most_bytes_ = control::inference::kMostFileBytes + kMiB;
    return await([&hall, head] { return Upload::begin(hall, head); },
                 [this](std::shared_ptr<Upload> upload) {
                   footprint_.charge_to(upload->org);
                   upload_ = std::move(upload);
                   state_ = State::uploading;
                 });
  }
  if (!path.starts_with("files/"))
    return await([&hall, head] { return describe_models(hall, head); },
                 [this](const std::string& body) { on_answer(200, body); });
  await([&hall, head] { return begin_download(hall, head); },
        [this](const Download& download) {
          download_ = download;
          write_head(200, "application/octet-stream", download.bytes,
                     "content-disposition: attachment\r\n");
          wire_->send(hall_.framed);
          is_streaming_ = true;
          state_ = State::downloading;
        });
}

bool Client::read_upload() {
  if (!take_body()) return true;
  if (!request_.is_done() && body_.size() < control::inference::kFilePartBytes) {
    wire_->read();
    return false;
  }
  await([upload = upload_, bytes = std::exchange(body_, {}),
         is_last = request_.is_done()] { return upload->take(bytes, is_last); },
        [this](const std::optional<std::string>& made) {
          deadline_ = monotonic_now() + net::kTransferTime;
          if (made) on_answer(200, *made);
        });
  release_body();
  return false;
}

bool Client::send_part() {
  deadline_ = monotonic_now() + hall_.policy().silence;
  if (wire_->backlog() > 0) return false;
  if (download_->next_part == download_->parts) {
    finish_reply();
    return true;
  }
  await([&hall = hall_, download = *download_] { return read_next_part(hall, download); },
        [this](const std::string& bytes) {
          ++download_->next_part;
          wire_->send(bytes);
        });
  return false;
}

// What the client is still sending is read and dropped, so that a reset does not lose the reply.
bool Client::linger() {
  if (wire_->backlog() == 0 && !std::exchange(has_finished_sending_, true)) {
    wire_->finish_sending();
    deadline_ = monotonic_now() + (request_.is_done() ? 2s : 10s);
  }
  wire_->consume_to({});
  wire_->read();
  return false;
}

void Client::write_head(int status, std::string_view type, std::optional<size_t> length,
                        std::string_view more) {
  keeps_alive_ &= request_.is_done() && !is_winding_down_ && (length || request_.takes_chunks());
  ++hall_.answers[status];
  std::string& head = hall_.framed;
  head = "HTTP/1.1 ";
  add_number(head, status);
  head.append(" ").append(net::reason_phrase(status)).append("\r\ncontent-type: ").append(type);
  head.append("\r\nx-request-id: ").append(id_);
  head += "\r\ncache-control: no-store\r\nx-content-type-options: nosniff\r\n";
  if (length) {
    add_number(head += "content-length: ", *length);
    head += "\r\n";
  } else if (request_.takes_chunks()) {
    head += "transfer-encoding: chunked\r\n";
  }
  head += !keeps_alive_             ? "connection: close\r\n"
          : request_.takes_chunks() ? ""
                                    : "connection: keep-alive\r\n";
  if (call_) call_->describe(head);
  head.append(more) += "\r\n";
}

void Client::on_answer(int status, std::string_view body) {
  write_head(status, kJson, body.size());
  wire_->send(hall_.framed += body);
  finish_reply();
}

void Client::on_refusal(const net::Refusal& refusal, Duration retry_after) {
  // If all the body has come, the connection can be kept.
  if (std::string_view bytes = wire_->input(); keeps_alive_ && request_.has_head()) {
    keeps_alive_ = !request_.read_body(bytes, body_);
    wire_->consume_to(bytes);
  }
  std::string more;
  if (refusal.code == "insufficient_quota") {
    more = "x-should-retry: false\r\n";
  } else if (refusal.status == 429 || refusal.status == 503) {
    more = fmt::format("retry-after: {}\r\nretry-after-ms: {}\r\n", (retry_after + 999ms) / 1s,
                       retry_after.count());
  } else if (refusal.status == 401) {
    more = "www-authenticate: Bearer\r\n";
  }
  const std::string body = error_body(refusal);
  write_head(refusal.status, kJson, body.size(), more);
  wire_->send(hall_.framed += body);
  finish_reply();
}

void Client::refuse(const Error& error) {
  if (is_streaming_) return leave(false);
  const log::RequestScope scope(id_);
  on_refusal(net::refusal_for(error, id_), 1s);
}

bool Client::on_events(std::string_view events, bool is_last) {
  std::string& out = hall_.framed;
  out.clear();
  if (!std::exchange(is_streaming_, true))
    write_head(200, "text/event-stream; charset=utf-8", std::nullopt, "x-accel-buffering: no\r\n");
  if (!request_.takes_chunks()) {
    out += events;
  } else {
    if (!events.empty()) {
      add_number(out, events.size(), 16);
      out.append("\r\n").append(events) += "\r\n";
    }
    if (is_last) out += "0\r\n\r\n";
  }
  wire_->send(out);
  if (is_last) {
    finish_reply();
  } else if (wire_->backlog() > kMostBacklog) {
    footprint_.set(wire_->backlog());
    deadline_ = monotonic_now() + hall_.policy().silence;
    return false;
  }
  return true;
}

void Client::on_sent() {
  footprint_.set(body_.size());
  if (state_ == State::working || state_ == State::between) deadline_.reset();
  if (call_) call_->read_on();
  advance();
}

// A request that is already waiting is begun from the loop, since the scratch space is still in
// use.
void Client::finish_reply() {
  release_body();
  call_.reset();
  download_.reset();
  if (upload_) Upload::end(std::move(upload_));
  is_streaming_ = false;
  state_ = keeps_alive_ ? State::between : State::closing;
  deadline_.reset();
  if (wire_->backlog() > 0) deadline_ = monotonic_now() + hall_.policy().silence;
  if (is_advancing_ || wire_->input().empty()) return advance();
  hall_.loop.post([self = shared_from_this()] { self->advance(); });
}

void Client::check_time(Duration now) {
  if (deadline_ && now > *deadline_ && !is_waiting_) return leave(false);
  if (call_) call_->check_time(now);
}

void Client::wind_down() {
  is_winding_down_ = true;
  if (state_ == State::between) advance();
}

void Client::leave(bool is_usable) {
  if (std::exchange(state_, State::gone) == State::gone) return;
  const auto self = shared_from_this();
  if (const auto call = std::exchange(call_, nullptr)) call->cancel();
  if (upload_) Upload::end(std::move(upload_));
  release_body();
  is_usable ? wire_->hand_to(nullptr) : wire_->close();
  leave_(is_usable);
}

}  // namespace sublet::gateway
