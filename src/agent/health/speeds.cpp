#include "agent/health/speeds.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace sublet::agent {
namespace {

// Repeats `step`, which moves that many bytes, for a second or until `most_bytes` have gone.
// Returns millions of bytes a second, times `scale`.
Result<int64_t> rate_of(size_t bytes, int64_t most_bytes, int64_t scale,
                        const std::function<Result<>()>& step) {
  const auto began = std::chrono::steady_clock::now();
  int64_t moved = 0, micros = 0;
  for (; moved < most_bytes && micros < 1'000'000; moved += static_cast<int64_t>(bytes)) {
    TRY(step());
    micros = (std::chrono::steady_clock::now() - began) / 1us;
  }
  return std::max<int64_t>(scale * moved / std::max<int64_t>(micros, 1), 1);
}

// Random bytes, which no file system can compress.
Result<int64_t> time_disk(const host::Path& folder) {
  const host::Path path = folder / "speed-test";
  const host::Descriptor file = TRY(host::open_file(path, O_WRONLY | O_CREAT | O_TRUNC));
  TRY(host::remove_tree(path));
  const std::string block = SystemRandom().bytes(16 * kMiB);
  return rate_of(block.size(), 256 * kMiB, 1, [&]() -> Result<> {
    if (write(file.get(), block.data(), block.size()) == std::ssize(block) &&
        fdatasync(file.get()) == 0)
      return {};
    return system_failure("write to", folder.native());
  });
}

}  // namespace

Result<protocol::HostFigures> measure_speeds(const host::Path& folder, protocol::ApiClient& server,
                                             std::span<const protocol::GpuTest> tests,
                                             const std::stop_token& stop) {
  const auto time_link = [&](std::string_view method, const std::string& body) {
    return rate_of(protocol::kBallastBytes, 8 * kMiB, 8, [&]() -> Result<> {
      TRY(server.fetch(method, "/agent/v1/ballast", body, stop));
      return {};
    });
  };
  // So that the handshake is not timed.
  TRY(server.fetch("GET", "/agent/v1/ballast", {}, stop));
  protocol::HostFigures figures{
      .disk_mb_per_s = TRY(time_disk(folder)),
      .download_mbit = TRY(time_link("GET", {})),
      .upload_mbit = TRY(time_link(
          "POST", json::print(protocol::Ballast{std::string(protocol::kBallastBytes, 'x')})))};
  for (const protocol::GpuTest& test : tests) {
    for (const protocol::TestStep& step : test.steps) {
      if (step.gb_per_s)
        figures.gpu_gb_per_s = std::min(figures.gpu_gb_per_s.value_or(INT64_MAX), *step.gb_per_s);
    }
  }
  return figures;
}

}  // namespace sublet::agent
