#include "connectors/card_history.hpp"

#include <cmath>

#include "base/text.hpp"

namespace sublet::connectors {
namespace {

using protocol::CardTime;
using protocol::PodTime;

class HistoryReader {
 public:
  HistoryReader(Prometheus& prometheus, protocol::RollUp period, Duration step)
      : prometheus_(prometheus), period_(std::move(period)), step_(step) {}

  Result<protocol::RollUp> read() && {
    TRY(read_cards());
    if (cards_.empty()) return std::move(period_);
    TRY(read_coverage());
    TRY(read_labels());
    TRY(read_pods("memory_held_bytes", capacity(), &PodTime::held_us));
    TRY(read_pods("memory_unused_bytes", capacity(), &PodTime::unused_us));
    TRY(read_pods("allocated_ratio", samples(), &PodTime::allocated_us));
    TRY(read_parts("memory_bytes", capacity(),
                   {{"reserved_idle", &CardTime::idle_us},
                    {"unallocated", &CardTime::idle_us},
                    {"driver", &CardTime::driver_us},
                    {"unattributed", &CardTime::unattributed_us}}));
    TRY(read_parts("allocation_ratio", samples(),
                   {{"unallocated", &CardTime::unallocated_us},
                    {"unattributed", &CardTime::unknown_allocation_us}}));
    for (auto& [name, pod] : pods_) cards_.at(name.first).pods.push_back(std::move(pod));
    for (auto& [name, card] : cards_) {
      if (!card.sampled.empty()) period_.cards.push_back(std::move(card));
    }
    return std::move(period_);
  }

 private:
  using CardName = std::pair<std::string, std::string>;
  using Series = Prometheus::Series;

  static CardName name_in(const Series& series) {
    return {series.label("node"), series.label("gpu")};
  }

  // A scrape that does not honour our labels has put its own in their place.
  static std::string own_label(const Series& series, const std::string& name) {
    return series.label(series.labels.contains("exported_" + name) ? "exported_" + name : name);
  }

  std::string range_of(std::string_view metric, Duration span, const std::string& more = "") const {
    return fmt::format("sublet_{}{{{}{}}}[{}ms]", metric, more, period_.selector, span.count());
  }
  std::string whole_range_of(std::string_view metric) const {
    return range_of(metric, period_.to - period_.from);
  }
  // Sums, and not means, so that a pod counts only in the samples that have it. Two Prometheus
  // servers that scrape one node then double both sides of each ratio.
  std::string capacity() const {
    return fmt::format("sum by (node, gpu) (sum_over_time({}))",
                       range_of("card_capacity_bytes", step_));
  }
  std::string samples(const std::string& more = "") const {
    return fmt::format("sum by (node, gpu) (count_over_time({}))",
                       range_of("card_capacity_bytes", step_, more));
  }
  // A millisecond short, since Prometheus 2 includes a range's start and Prometheus 3 does not.
  std::string over_steps(std::string_view function, const std::string& expression) const {
    return fmt::format("{}_over_time(({})[{}ms:{}ms])", function, expression,
                       (period_.to - period_.from).count() - 1, step_.count());
  }
  Result<std::vector<Series>> steps_of(std::string_view metric, std::string_view labels,
                                       const std::string& whole) {
    return prometheus_.at(
        period_.to,
        over_steps(
            "sum",
            fmt::format(
                "sum by (node, gpu, {}) (sum_over_time({})) / on (node, gpu) group_left () {}",
                labels, range_of(metric, step_), whole)));
  }
  int64_t micros_in(const Series& series) const {
    return std::llround(std::clamp<double>(series.points.front().second, 0, kMostSteps) *
                        static_cast<double>(step_ / 1us));
  }

  Result<> read_cards() {
    for (const Series& series : TRY(prometheus_.at(
             period_.to, fmt::format("max by (node, gpu, model, simulated) (max_over_time({}))",
                                     whole_range_of("card_capacity_bytes")))))
      cards_[name_in(series)] = {series.label("node"),
                                 series.label("gpu"),
                                 series.label("model"),
                                 series.label("simulated") == "true",
                                 {},
                                 std::llround(series.points.front().second)};
    return {};
  }

  Result<> read_labels() {
    std::map<std::string, std::map<std::string, std::string>> nodes;
    for (const Series& series : TRY(prometheus_.at(
             period_.to, fmt::format("count by (node, label, value) (count_over_time({}))",
                                     whole_range_of("node_label")))))
      nodes[series.label("node")][series.label("label")] = series.label("value");
    for (auto& [name, card] : cards_) card.node_labels = nodes[card.node];
    return {};
  }

  // Step by step only for the cards that lack some.
  Result<> read_coverage() {
    constexpr size_t kAtOnce = 100;
    std::vector<std::string> patchy;
    for (const Series& series : TRY(prometheus_.at(period_.to, over_steps("count", samples())))) {
      const auto card = cards_.find(name_in(series));
      if (card == cards_.end() || !text::is_word(card->second.gpu, "-")) continue;
      if (std::llround(series.points.front().second) * step_ == period_.to - period_.from) {
        card->second.sampled = {{period_.from, period_.to}};
      } else {
        patchy.push_back(card->second.gpu);
      }
    }
    for (std::span<const std::string> left = patchy; !left.empty();) {
      const auto some = left.first(std::min(left.size(), kAtOnce));
      left = left.subspan(some.size());
      for (const Series& series :
           TRY(prometheus_.over(period_.from + step_, period_.to, step_,
                                samples(fmt::format("gpu=~\"{}\",", text::join(some, "|")))))) {
        if (!cards_.contains(name_in(series))) continue;
        auto& sampled = cards_.at(name_in(series)).sampled = {};
        for (const auto& [end, count] : series.points) {
          if (sampled.empty() || sampled.back().to != end - step_) sampled.push_back({end - step_});
          sampled.back().to = end;
        }
      }
    }
    return {};
  }

  Result<> read_pods(const std::string& metric, const std::string& whole,
                     int64_t PodTime::* field) {
    for (const Series& series : TRY(steps_of(
             "pod_gpu_" + metric,
             "namespace, pod, team, engine, exported_namespace, exported_pod, exported_team",
             whole))) {
      if (!cards_.contains(name_in(series))) continue;
      const PodTime pod{own_label(series, "namespace"), own_label(series, "pod"),
                        own_label(series, "team"), series.label("engine")};
      pods_.try_emplace({name_in(series), {pod.namespace_, pod.pod, pod.team}}, pod).first->second.*
          field += micros_in(series);
    }
    return {};
  }

  Result<> read_parts(const std::string& metric, const std::string& whole,
                      const std::map<std::string, int64_t CardTime::*>& fields) {
    for (const Series& series : TRY(steps_of("card_" + metric, "part", whole))) {
      if (cards_.contains(name_in(series)) && fields.contains(series.label("part")))
        cards_.at(name_in(series)).*fields.at(series.label("part")) += micros_in(series);
    }
    return {};
  }

  Prometheus& prometheus_;
  protocol::RollUp period_;
  Duration step_;
  std::map<CardName, CardTime> cards_;
  std::map<std::pair<CardName, std::array<std::string, 3>>, PodTime> pods_;
};

}  // namespace

Result<protocol::RollUp> roll_up(Prometheus& prometheus, Time from, Time to, Duration step,
                                 const std::string& selector) {
  return HistoryReader(prometheus, {.from = from, .to = to, .selector = selector}, step).read();
}

}  // namespace sublet::connectors
