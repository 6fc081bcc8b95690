#include "agent/check/rig.hpp"

#include <csignal>

#include "base/text.hpp"

namespace sublet::agent {
namespace {

namespace contract = protocol::share;

constexpr Duration kPatience = 2min;

std::string tail_of(const host::Descriptor& file) {
  std::string text(16384, '\0');
  const off_t from = std::max<off_t>(lseek(file.get(), 0, SEEK_CUR) - std::ssize(text), 0);
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), from), 0));
  return text.substr(0, text.rfind('\n') + 1);
}

}  // namespace

Result<Load> Load::start(const host::Command& command) {
  host::Descriptor output = TRY(host::memory_file()), errors = TRY(host::memory_file());
  host::Child child = TRY(host::Child::start(command, output, errors));
  return Load(std::move(child), std::move(output), std::move(errors));
}

Result<std::string> Load::latest_line() {
  for (const Duration deadline = monotonic_now() + kPatience; monotonic_now() < deadline;
       child_.wait(2ms)) {
    if (const int status = child_.wait(0ms).value_or(0); status != 0) {
      const std::string complaint = text::printable(text::trim(tail_of(errors_)));
      return fail(
          ErrorKind::conflict,
          complaint.contains("CUDA_ERROR_OUT_OF_MEMORY") ? "out_of_memory" : "load_failed", "{}",
          complaint.empty() ? fmt::format("gpu-load ended with status {}", status) : complaint);
    }
    const std::string lines = tail_of(output_);
    if (!lines.empty()) return std::string(text::split(text::trim(lines), '\n').back());
  }
  return internal("gpu-load printed nothing for {}", format_duration(kPatience));
}

host::Command Surroundings::command(const host::Arguments& arguments) const {
  host::Command command{.arguments = wrapper,
                        .environment = environment,
                        .folder = libraries,
                        .orphan_signal = SIGKILL};
  command.arguments.push_back(host::helper_folder() / "gpu-load");
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  // By way of its working folder, since the loader would split a path at any colon in it.
  command.environment.insert(command.environment.end(),
                             {"LD_LIBRARY_PATH=/proc/self/cwd", "CUDA_VISIBLE_DEVICES=" + device});
  return command;
}

Result<MemoryViews> Surroundings::allocate(int64_t mib, const std::string& path) const {
  Load load = TRY(start({"alloc", std::to_string(mib), "--path", path}));
  load.child().wait(kPatience);
  return load.latest<MemoryViews>();
}

Surroundings bare_driver(const Survey& survey, const std::string& device) {
  return {host::Path(survey.library).parent_path(), device};
}

Result<Surroundings> Rig::add_share(int64_t eighths, bool lends_idle_time,
                                    protocol::Isolation isolation) {
  SystemRandom random;
  const auto lease = LeaseId::make(SystemClock().now(), random);
  const protocol::Share& share =
      shares_[lease] = {isolation, eighths, eighths * bytes_per_eighth, lends_idle_time};
  const host::Path folder = folder_ / lease.text();
  TRY(host::make_folder((folder / contract::kRealCuda).parent_path(), 0755));
  for (const auto [shim, real] : {std::pair{contract::kCudaShim, contract::kRealCuda},
                                  {contract::kNvmlShim, contract::kRealNvml}}) {
    TRY(host::make_symlink(host::helper_folder() / "shim" / shim, folder / shim));
    TRY(host::make_symlink(bare.libraries / shim, folder / real));
  }
  TRY(arbiter->add(lease, bare.device, share, folder));
  return Surroundings{folder, bare.device};
}

Result<> Rig::start_arbiter() {
  arbiter.emplace();
  for (const auto& [lease, share] : shares_)
    TRY(arbiter->add(lease, bare.device, share, folder_ / lease.text()));
  return {};
}

Result<std::vector<double>> measure_parts(std::list<Load>& loads, Duration span) {
  std::vector<WorkDone> before;
  for (Load& load : loads) TRY(load.latest<WorkDone>());
  // Those that started first have had the card to themselves.
  std::this_thread::sleep_for(span / 4);
  for (Load& load : loads) before.push_back(TRY(load.latest<WorkDone>()));
  std::this_thread::sleep_for(span);
  std::vector<double> parts;
  for (Load& load : loads) {
    const WorkDone after = TRY(load.latest<WorkDone>()), &first = before[parts.size()];
    parts.push_back(100.0 * static_cast<double>(after.busy_us - first.busy_us) /
                    static_cast<double>(std::max<int64_t>(after.at_us - first.at_us, 1)));
  }
  return parts;
}

}  // namespace sublet::agent
