#include "installer/erasing.hpp"

#include <thread>

#include "base/crypto.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::installer {
namespace {

constexpr int64_t kBlock = 4096, kMarks = 128;
constexpr Duration kLongestErase = 48h;

struct Method {
  std::string name;
  std::function<Result<>()> apply;
};

class Eraser {
 public:
  Eraser(const Drive& drive, host::Path tools, const Progress& progress)
      : drive_(drive), tools_(std::move(tools)), progress_(progress) {}

  // Strongest first.
  std::vector<Method> methods() const {
    std::vector<Method> all;
    if (drive_.bus == Drive::Bus::nvme) add_nvme(all);
    if (drive_.bus == Drive::Bus::ata) add_ata(all);
    all.emplace_back("Overwritten with zeros, which leaves out any spare blocks",
                     [this] { return overwrite(); });
    return all;
  }

  // A drive may say that it is erased and not be, so marks are left across it first.
  Result<> try_out(const Method& method) const {
    const std::string mark = SystemRandom().bytes(kBlock);
    const int64_t last = drive_.seen.bytes / kBlock - 1;
    const auto place = [&](int64_t index) { return last * index / (kMarks - 1) * kBlock; };
    for (int64_t index = 0; index < kMarks; ++index) TRY(drive_.write(place(index), mark));
    if (TRY(drive_.read(place(kMarks - 1), kBlock)) != mark)
      return internal("it does not keep what is written");
    TRY(method.apply());
    for (int64_t index = 0; index < kMarks; ++index) {
      if (TRY(drive_.read(place(index), kBlock)).contains(mark.substr(0, 16)))
        return internal("a mark was still there");
    }
    return {};
  }

 private:
  Result<std::string> run(const char* tool, host::Arguments arguments) const {
    arguments.insert(arguments.begin(), tools_ / tool);
    arguments.push_back(drive_.device);
    return host::run(
        {.arguments = std::move(arguments), .timeout = kLongestErase, .watch = [this](pid_t) {
           progress_("Erasing " + drive_.seen.serial);
           return Result<>();
         }});
  }

  // The low bits of the status are 2 while it goes on, and 1 or 4 once it has worked.
  Result<> sanitize(const char* action) const {
    TRY(run("nvme", {"sanitize", action}));
    for (const Duration end = monotonic_now() + kLongestErase; monotonic_now() < end;
         std::this_thread::sleep_for(1s)) {
      const std::string log = TRY(run("nvme", {"sanitize-log", "--raw-binary"}));
      const int state = log.size() > 2 ? log[2] & 7 : 0;
      if (state == 1 || state == 4) return {};
      if (state != 2) break;
      progress_("Erasing " + drive_.seen.serial);
    }
    return internal("the drive says that it failed");
  }

  void add_nvme(std::vector<Method>& all) const {
    const std::string facts = run("nvme", {"id-ctrl", "--output-format=json"}).value_or("");
    const auto has = [&](const char* field, int bit) {
      return (json::as_integer(json::member_of(facts, field)).value_or(0) >> bit & 1) != 0;
    };
    const auto format = [this](const char* setting) {
      return [this, setting]() -> Result<> {
        TRY(run("nvme", {"format", "--force", setting}));
        return {};
      };
    };
    if (has("sanicap", 0))
      all.emplace_back("NVMe sanitize, cryptographic erase",
                       [this] { return sanitize("--sanact=4"); });
    if (has("sanicap", 1))
      all.emplace_back("NVMe sanitize, block erase", [this] { return sanitize("--sanact=2"); });
    if (has("oacs", 1) && has("fna", 2))
      all.emplace_back("NVMe format, cryptographic erase", format("--ses=2"));
    if (has("oacs", 1)) all.emplace_back("NVMe format, user data erase", format("--ses=1"));
  }

  // A password is set for the erase, which clears it. It must not be left on a drive that failed.
  Result<> erase_securely(const char* option) const {
    TRY(run("hdparm", {"--user-master", "u", "--security-set-pass", "sublet"}));
    const auto erased = run("hdparm", {"--user-master", "u", option, "sublet"});
    if (!erased) (void)run("hdparm", {"--user-master", "u", "--security-disable", "sublet"});
    TRY(erased);
    return {};
  }

  void add_ata(std::vector<Method>& all) const {
    const std::string facts = run("hdparm", {"-I"}).value_or("");
    const std::string security = facts.substr(std::min(facts.find("\nSecurity:"), facts.size()));
    if (!security.contains("\n\t\tsupported\n") || !security.contains("not\tfrozen")) return;
    if (security.contains("\n\t\tsupported: enhanced erase"))
      all.emplace_back("ATA enhanced secure erase",
                       [this] { return erase_securely("--security-erase-enhanced"); });
    all.emplace_back("ATA secure erase", [this] { return erase_securely("--security-erase"); });
  }

  Result<> overwrite() const {
    for (int64_t at = 0; at < drive_.seen.bytes; at += kGiB) {
      progress_(
          fmt::format("Overwriting {}: {}%", drive_.seen.serial, at / (drive_.seen.bytes / 100)));
      TRY(drive_.zero(at, std::min(kGiB, drive_.seen.bytes - at)));
    }
    return {};
  }

  const Drive& drive_;
  host::Path tools_;
  const Progress& progress_;
};

}  // namespace

protocol::Erasure erase(const Drive& drive, const host::Path& tools, const Progress& progress) {
  protocol::Erasure erasure{
      fmt::format("Drive {} ({})", drive.seen.serial, describe_size(drive.seen.bytes))};
  const Eraser eraser(drive, tools, progress);
  std::string failures;
  for (const Method& method : eraser.methods()) {
    const Result<> done = eraser.try_out(method);
    if (done) {
      erasure.method = fmt::format("{}. {} marks written across it beforehand were all gone.{}",
                                   method.name, kMarks, failures);
      return erasure;
    }
    failures +=
        fmt::format(" Failed: {} ({}).", method.name, text::printable(done.error().detail, 80));
  }
  erasure.method = "No method worked." + failures;
  erasure.result = protocol::WipeResult::failed;
  return erasure;
}

}  // namespace sublet::installer
