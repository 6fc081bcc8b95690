#include "gateway/batch_run.hpp"

#include "base/json.hpp"
#include "base/log.hpp"

namespace sublet::gateway {
namespace {

using control::inference::LineResult;

constexpr int kMostLineFailures = 3;
constexpr size_t kMostLinesInFlight = 512;
constexpr size_t kMostUnstoredBytes = 16 * kMiB;

}  // namespace

class BatchRun::Line final : public Call::Caller {
 public:
  Line(BatchRun& run, InputLine input, int failures)
      : input(std::move(input)), failures(failures), run_(run) {}

  void on_answer(int status, std::string_view body) override {
    if (status >= 500 && ++failures < kMostLineFailures)
      return run_.put_off(*this, "the model's engine is failing");
    run_.end_line(*this, {status, body});
  }

  // A lack of credit or of replicas is no fault of the line's, which waits for as long as the
  // batch.
  void on_refusal(const net::Refusal& refusal, Duration) override {
    if (refusal.status >= 500 && call->reached_an_engine()) ++failures;
    if ((refusal.status == 429 || refusal.status >= 500) && failures < kMostLineFailures)
      return run_.put_off(*this, refusal.detail);
    run_.end_line(*this, {refusal.status, error_body(refusal)});
  }

  bool on_events(std::string_view, bool) override { return true; }

  InputLine input;
  int failures;
  std::string custom_id;
  std::shared_ptr<Call> call;
  std::list<Line>::iterator place;

 private:
  BatchRun& run_;
};

BatchRun::BatchRun(Hall& hall, control::inference::StoredBatch batch, std::vector<int64_t> answered)
    : hall_(hall),
      batch_(std::move(batch)),
      answered_(std::move(answered)),
      reader_(std::make_shared<LineReader>(hall.database, hall.context, batch_.input)),
      waiting_for_(batch_.shown.waiting_for) {}

BatchRun::~BatchRun() = default;

void BatchRun::tend(Duration now) {
  std::vector<std::shared_ptr<Call>> calls;
  calls.reserve(lines_.size());
  for (const Line& line : lines_) calls.push_back(line.call);
  for (const auto& call : calls) call->check_time(now);
  advance();
}

void BatchRun::stop() {
  is_stopped_ = true;
  for (Line& line : std::exchange(lines_, {})) {
    line.call->cancel();
    waiting_.emplace_back(std::move(line.input), 0);
  }
}

void BatchRun::expire() {
  if (std::exchange(has_expired_, true)) return;
  stop();
  is_stopped_ = false;
}

bool BatchRun::is_over() const {
  return (is_stopped_ || (has_read_all_ && waiting_.empty())) && lines_.empty() &&
         results_.empty() && !is_storing_;
}

void BatchRun::advance() {
  if (std::exchange(is_advancing_, true)) return;
  const Duration now = monotonic_now();
  if (!is_stopped_ && !has_expired_ && now >= paused_until_ && (!pass_ || pass_->expires_at <= now))
    renew_pass();
  const auto booking = pass_ ? hall_.passes.book(*pass_, *batch_.shown.model) : nullptr;
  // A few more than there are slots, so that none stands empty.
  const size_t window =
      booking
          ? std::min(kMostLinesInFlight, 2 + (booking->pool->batch_slots() *
                                              std::max<size_t>(booking->pool->replica_count(), 1)))
          : 1;
  while (!is_stopped_ && !waiting_.empty() && result_bytes_ < kMostUnstoredBytes &&
         (has_expired_ || may_start_a_line(window, now))) {
    auto [input, failures] = std::move(waiting_.front());
    waiting_.pop_front();
    start_line(std::move(input), failures);
  }
  if (!is_stopped_ && waiting_.empty() && now >= paused_until_) read_more();
  if (is_full_) {
    waiting_for_ = control::inference::kNoRoomForResults;
  } else if (booking && booking->pool->ready_count() == 0) {
    waiting_for_ = "no replica of the model is ready";
  }
  store();
  is_advancing_ = false;
}

// Half of the organisation's memory is left to its other requests.
bool BatchRun::may_start_a_line(size_t window, Duration now) const {
  Memory& memory = hall_.memory;
  return pass_ && !is_full_ && now >= paused_until_ && lines_.size() < window &&
         (lines_.empty() || memory.held_by[batch_.org] < memory.most / Memory::kParts / 2);
}

void BatchRun::start_line(InputLine input, int failures) {
  Line& line = lines_.emplace_back(*this, std::move(input), failures);
  line.place = std::prev(lines_.end());
  Checked<LineRequest> request = read_request(line.input.text, batch_.shown.endpoint);
  if (!request) return end_line(line, {400, error_body(request.error())});
  line.custom_id = std::move(request->custom_id);
  if (has_expired_)
    return end_line(
        line,
        {0, R"({"code":"batch_expired","message":"the batch expired before this line was run"})"});
  const auto call = line.call =
      std::make_shared<Call>(hall_, pass_, std::move(request->prompt), line);
  call->start(monotonic_now());
}

void BatchRun::end_line(Line& line, const LineOutcome& given) {
  LineOutcome outcome = given;
  const std::string request_id = hall_.new_request_id();
  outcome.request_id = request_id;
  LineResult result{.line = line.input.number,
                    .succeeded = outcome.status == 200,
                    .has_expired = outcome.status == 0};
  if (line.call && line.call->reached_an_engine()) outcome.sent = line.call->prompt().body;
  if (line.call && line.call->bill) {
    Call::Bill& bill = *line.call->bill;
    results_held_ += bill.held;
    result.use = std::move(bill.use);
    outcome.model_version = result.model_version = std::move(bill.model_version);
    waiting_for_.reset();
  }
  result.text = output_line(batch_.id, line.input, line.custom_id, outcome);
  result_bytes_ += result.text.size();
  results_.push_back(std::move(result));
  lines_.erase(line.place);
  advance();
}

void BatchRun::put_off(Line& line, const std::string& why) {
  // While others are in flight it may only be their holds that are in the way.
  if (lines_.size() == 1 && results_.empty() && !is_storing_) waiting_for_ = why;
  paused_until_ = monotonic_now() + 1s;
  waiting_.emplace_front(std::move(line.input), line.failures);
  lines_.erase(line.place);
}

void BatchRun::renew_pass() {
  if (std::exchange(is_renewing_, true)) return;
  hall_.passes.ask(
      batch_.id.text(),
      [who = Identity{{batch_.org, {{batch_.project}}}, batch_.project, batch_.key}]()
          -> Result<Identity> { return who; },
      [self = shared_from_this()](const Result<std::shared_ptr<Pass>>& pass) {
        self->is_renewing_ = false;
        self->pass_ = pass.value_or(nullptr);
        if (pass) self->purse_ = (*pass)->purse;
        if (!pass) {
          self->paused_until_ = monotonic_now() + 2s;
          self->waiting_for_ = net::refusal_for(pass.error(), self->batch_.id.text()).detail;
        }
        self->advance();
      });
}

void BatchRun::read_more() {
  if (has_read_all_ || std::exchange(is_reading_, true)) return;
  hall_.loop.ask([reader = reader_] { return reader->read_more(); },
                 [self = shared_from_this()](Result<std::vector<InputLine>> lines) {
                   self->is_reading_ = false;
                   if (!log::succeeded(lines, "read a batch")) {
                     self->paused_until_ = monotonic_now() + 2s;
                     return;
                   }
                   self->has_read_all_ = self->reader_->is_done();
                   for (InputLine& line : *lines) {
                     if (!std::ranges::binary_search(self->answered_, line.number))
                       self->waiting_.emplace_back(std::move(line), 0);
                   }
                   self->advance();
                 });
}

// One commit at a time, with all the results that have come meanwhile.
void BatchRun::store() {
  const bool looks_for_room = is_full_ && !is_stopped_ && monotonic_now() >= paused_until_;
  if (is_storing_ ||
      (results_.empty() && waiting_for_ == batch_.shown.waiting_for && !looks_for_room))
    return;
  is_storing_ = true;
  batch_.shown.waiting_for = waiting_for_;
  const auto results = std::make_shared<std::vector<LineResult>>(std::exchange(results_, {}));
  hall_.loop.ask(
      [&hall = hall_, id = batch_.id, results, waiting_for = waiting_for_] {
        return hall.database.write(
            [&](Tx& tx) { return store_results(tx, hall.context, id, *results, waiting_for); });
      },
      [self = shared_from_this(), results,
       held = std::exchange(results_held_, {})](const Result<bool>& has_room) {
        self->is_storing_ = false;
        if (!log::succeeded(has_room, "store a batch's results")) {
          self->results_held_ += held;
          std::ranges::move(*results, std::back_inserter(self->results_));
          return;
        }
        self->is_full_ = !*has_room;
        if (self->is_full_) self->paused_until_ = monotonic_now() + 2s;
        Money cost;
        for (const LineResult& result : *results) {
          self->result_bytes_ -= result.text.size();
          if (result.use) cost += result.use->amount();
        }
        if (self->purse_) self->hall_.teller.settle_posted(*self->purse_, held, cost);
        self->advance();
      });
}

}  // namespace sublet::gateway
