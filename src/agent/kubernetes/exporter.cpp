#include "agent/kubernetes/exporter.hpp"

#include "agent/kubernetes/gauges.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/wakeup.hpp"

namespace sublet::agent::kubernetes {
namespace {

constexpr Duration kDriverTime = 15s;
// Beyond three intervals. It is longer than each source takes to time out, one after another.
constexpr Duration kStaleAfter = 1min;

}  // namespace

Exporter::Exporter(ExporterSettings settings)
    : settings_(std::move(settings)),
      registrar_(settings_.cluster),
      tallier_(settings_.system_namespaces),
      auditor_(settings_.system_namespaces) {}

// A fresh child sees a driver that was replaced, and a card that has come back.
Result<NodeSample> Exporter::read_driver() {
  if (!driver_)
    driver_.emplace(TRY(ReadingLines::open("gpu-samples", settings_.driver_root, kDriverTime)));
  Result<NodeSample> sample = driver_->next();
  if (!sample || sample->cards.empty() || !sample->silent_cards.empty()) driver_.reset();
  return sample;
}

void Exporter::note(const std::string& source, const std::optional<std::string>& trouble) {
  const auto before = std::exchange(troubles_[source], trouble);
  if (trouble && trouble != before)
    log::warning("a source does not answer", {{"source", source}, {"error", *trouble}});
  if (before && !trouble) log::info("a source answers again", {{"source", source}});
}

std::string Exporter::take_sample() {
  const Result<NodeSample> read = read_driver();
  const Duration now = monotonic_now();
  const Duration span = std::max(now - std::exchange(read_at_, now), 1ms);
  const NodeSample none;
  const NodeSample& node = read ? *read : none;
  std::set<std::string> cgroups;
  for (const CardSample& card : node.cards) {
    for (const GpuProcess& process : card.activity.processes) cgroups.insert(process.cgroup);
  }
  const Roster& roster = registrar_.update(cgroups);
  note("driver", !read                       ? std::optional(read.error().detail)
                 : node.silent_cards.empty() ? std::nullopt
                                             : std::optional(text::join(node.silent_cards, "; ")));
  note("kubelet", roster.kubelet_trouble);
  note("apiserver", roster.api_trouble);
  // With no sample before it, the span only scales ratios, and any length will do.
  const NodeTally tally = tallier_.take(node, roster, std::min<Duration>(span, 24h));
  const auto known = std::exchange(trespasses_, auditor_.examine(node, roster, tally));
  for (const Trespass& each : trespasses_) {
    if (known.contains(each)) continue;
    log::warning("a container has a GPU that it was not given",
                 {{"namespace", roster.pods.at(each.pod).namespace_},
                  {"pod", roster.pods.at(each.pod).name},
                  {"container", each.container},
                  {"gpu", each.gpu},
                  {"evidence", name_of(each.evidence)}});
  }
  Exposition page;
  add_gauges(page, settings_.cluster.node, node, roster, tally, trespasses_);
  for (const auto& [source, trouble] : troubles_)
    page.gauge("sublet_exporter_source_up", "Whether the source answered when it was last asked.")
        .add({{"node", settings_.cluster.node}, {"source", source}}, trouble ? 0 : 1);
  return page.text();
}

void Exporter::run(const std::stop_token& stop) {
  for (; !stop.stop_requested(); pause_for(stop, settings_.every)) {
    std::string page = take_sample();
    const std::scoped_lock lock(mutex_);
    page_ = std::move(page);
    published_at_ = monotonic_now();
  }
}

net::Response Exporter::handle(const net::Request& request) {
  const std::string_view path =
      std::string_view(request.target).substr(0, request.target.find('?'));
  const net::Headers plain{{"content-type", "text/plain; version=0.0.4; charset=utf-8"}};
  if (path != "/metrics" && path != "/healthz") return {404, plain, "Try /metrics.\n"};
  const std::scoped_lock lock(mutex_);
  // A gap in Prometheus is better than old figures passed off as new.
  if (monotonic_now() - published_at_ > 3 * settings_.every + kStaleAfter)
    return {503, plain, "The exporter has stopped sampling.\n"};
  return {200, plain, path == "/metrics" ? page_ : "ok\n"};
}

net::Response Exporter::refuse(const net::Request&, const net::Refusal& refusal) {
  return {.status = refusal.status, .body = refusal.detail + "\n"};
}

}  // namespace sublet::agent::kubernetes
