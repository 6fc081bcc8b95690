// Usage: bmc FOLDER ADDRESS:PORT VENDOR [TAP]
//
// A simulated BMC over TLS, which powers a real QEMU machine whose network card is on that tap
// device. The user is `admin`. FOLDER keeps the drives and `password`; the serial console is at the
// next port. Each "GPU" is a display adapter. With no tap device there is no machine, only a
// switch.
#include <fcntl.h>

#include <csignal>

#include "base/log.hpp"
#include "bmc.hpp"
#include "host/process.hpp"
#include "net/http_client.hpp"

namespace {

using namespace sublet;

class Qemu final : public sim::Machine {
 public:
  Qemu(host::Path folder, Endpoint console, std::string tap)
      : folder_(std::move(folder)), console_(std::move(console)), tap_(std::move(tap)) {}

  void turn_on(const sim::Boot& boot) override {
    is_on_ = true;
    if (!tap_.empty()) log::succeeded(start(boot), "start the machine");
  }
  void turn_off() override {
    is_on_ = false;
    child_.reset();
  }
  void press_button() override {
    if (!child_) return turn_off();
    const auto monitor = host::open_file(folder_ / "qmp.in", O_WRONLY | O_NONBLOCK);
    if (monitor)
      (void)host::write_to(*monitor,
                           R"({"execute":"qmp_capabilities"}{"execute":"system_powerdown"})");
  }
  bool is_on() override { return is_on_ && (tap_.empty() || (child_ && !child_->wait(0ms))); }

 private:
  Result<> start(const sim::Boot& boot) {
    const sim::Bmc::State parts;
    const auto first = [&](std::string_view target) {
      return boot.target == target ? ",bootindex=0" : "";
    };
    if (!host::exists(folder_ / "qmp.in")) {
      TRY(host::run({"mkfifo", folder_ / "qmp.in", folder_ / "qmp.out"}));
      TRY(host::run({"truncate", "--size=320M", folder_ / "drive0.raw"}));
      TRY(host::run({"truncate", "--size=512M", folder_ / "drive1.raw"}));
    }
    host::Arguments words{
        "qemu-system-x86_64",
        "-accel",
        "tcg",
        "-machine",
        "q35",
        "-m",
        "512",
        "-nodefaults",
        "-display",
        "none",
        "-smbios",
        "type=1,serial=" + parts.serial,
        "-qmp",
        "pipe:qmp",
        "-chardev",
        fmt::format(
            "socket,id=serial,host={},port={},server=on,wait=off,logfile=console.log,logappend=on",
            console_.host, console_.port),
        "-serial",
        "chardev:serial",
        "-drive",
        "if=none,id=drive0,format=raw,cache=unsafe,file=drive0.raw",
        "-device",
        fmt::format("nvme,drive=drive0,serial={}{}", parts.drives[0], first("Hdd")),
        "-drive",
        "if=none,id=drive1,format=raw,cache=unsafe,file=drive1.raw",
        "-device",
        "virtio-blk-pci,drive=drive1,serial=" + parts.drives[1],
        "-netdev",
        fmt::format("tap,id=net,ifname={},script=no,downscript=no", tap_),
        "-device",
        fmt::format("virtio-net-pci,netdev=net,mac={}{}", parts.mac, first("Pxe"))};
    for (int gpu = 0; gpu < parts.gpus; ++gpu)
      words.insert(words.end(), {"-device", "bochs-display,romfile=,vgamem=4M"});
    if (!boot.media.empty()) {
      TRY(host::write_file(
          folder_ / "cd.iso",
          TRY(net::HttpClient({.base_url = boot.media}).send({.method = "GET"})).body));
      words.insert(words.end(), {"-drive", "if=none,id=cd,media=cdrom,format=raw,file=cd.iso",
                                 "-device", fmt::format("ide-cd,drive=cd{}", first("Cd"))});
    }
    const host::Descriptor output =
        TRY(host::open_file(folder_ / "qemu.log", O_WRONLY | O_CREAT | O_APPEND));
    child_.emplace(TRY(host::Child::start(
        {.arguments = words, .folder = folder_, .orphan_signal = SIGKILL}, output, output)));
    return {};
  }

  host::Path folder_;
  Endpoint console_;
  std::string tap_;
  bool is_on_ = false;
  std::optional<host::Child> child_;
};

Result<> serve(const std::vector<std::string>& given) {
  if (given.size() < 3 || given.size() > 4)
    return invalid("usage: bmc FOLDER ADDRESS:PORT VENDOR [TAP]");
  const host::Path folder = given[0];
  const Endpoint address = TRY(Endpoint::parse(given[1]));
  host::hold_stop_signals();
  if (!host::exists(folder)) TRY(host::make_folder(folder));
  Qemu machine(folder, {address.host, address.port + 1}, given.size() > 3 ? given[3] : "");
  sim::Bmc bmc(TRY(about("VENDOR", sim::Quirks::of(given[2]))), machine);
  std::string password = host::read_value(folder / "password");
  if (!password.empty()) bmc.with_state([&](sim::Bmc::State& state) { state.password = password; });
  const Time now = SystemClock().now();
  const net::Credential credential = TRY(net::make_credential(
      TRY(net::make_authority("Simulated BMC", now)), {"bmc", net::Purpose::server, {"bmc"}}, now));
  net::HttpServer server(1);
  TRY(server.listen(
      {address,
       net::TlsSettings{.credential = [&] { return Result<net::Credential>(credential); }}},
      bmc));
  server.start();
  do {
    const std::string current =
        bmc.with_state([](const sim::Bmc::State& state) { return state.password; });
    if (std::exchange(password, current) != current)
      TRY(host::write_file(folder / "password", current));
  } while (!host::await_stop_signal(100ms));
  server.stop();
  return {};
}

}  // namespace

int main(int count, char** values) {
  const Result<> served = serve({values + 1, values + count});
  if (!served) fmt::print(stderr, "bmc: {}\n", served.error().detail);
  return served ? 0 : 2;
}
