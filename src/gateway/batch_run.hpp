// Feeds one batch's lines to its model, and stores their results in groups. All that it knows is in
// the database, so after a restart it goes on with the lines that have no result.
#pragma once

#include <deque>
#include <list>

#include "gateway/batch_lines.hpp"
#include "gateway/call.hpp"

namespace sublet::gateway {

class BatchRun : public std::enable_shared_from_this<BatchRun> {
 public:
  BatchRun(Hall& hall, control::inference::StoredBatch batch, std::vector<int64_t> answered);
  ~BatchRun();

  void tend(Duration now);
  // It starts no more lines, and gives up those in flight.
  void stop();
  // The same, and each line with no result is given an error.
  void expire();
  // Whether it will store nothing more.
  bool is_over() const;

 private:
  class Line;

  void advance();
  bool may_start_a_line(size_t window, Duration now) const;
  void start_line(InputLine input, int failures);
  void end_line(Line& line, const LineOutcome& outcome);
  void put_off(Line& line, const std::string& why);
  void renew_pass();
  void read_more();
  void store();

  Hall& hall_;
  control::inference::StoredBatch batch_;
  std::vector<int64_t> answered_;  // Before this run, in order.
  std::shared_ptr<LineReader> reader_;
  std::shared_ptr<Pass> pass_;
  std::shared_ptr<Purse> purse_;
  std::deque<std::pair<InputLine, int>> waiting_;  // With how often each has failed.
  std::list<Line> lines_;
  std::vector<control::inference::LineResult> results_;
  Money results_held_;
  size_t result_bytes_ = 0;
  std::optional<std::string> waiting_for_;
  Duration paused_until_{};
  bool has_read_all_ = false, is_reading_ = false, is_storing_ = false, is_renewing_ = false,
       is_advancing_ = false, is_stopped_ = false, has_expired_ = false, is_full_ = false;
};

}  // namespace sublet::gateway
