#include "fleet_agents.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>

#include <deque>
#include <thread>

#include "base/json.hpp"
#include "base/text.hpp"
#include "host/descriptor.hpp"
#include "net/openssl.hpp"

namespace sublet {

bool SimulatedNode::obey(const protocol::Desired& desired) {
  bool is_new = false;
  for (const protocol::WorkloadOrder& order : desired.workloads)
    is_new |= pods_.try_emplace(order.lease, order.run, order.gpus, monotonic_now()).second;
  return is_new;
}

protocol::Report SimulatedNode::report() {
  sent_at_ = monotonic_now();
  protocol::Report report{.sequence = ++sequence_,
                          .boot = "boot",
                          .sent_ms = sent_at_.count(),
                          .host = {.agent_version = "0.1.0",
                                   .hostname = name_,
                                   .driver_version = "580.65.06",
                                   .cuda_version = {13, 0},
                                   .simulated = true,
                                   .cpus = 112,
                                   .memory_bytes = 2048 * kGiB,
                                   .disk_bytes = 7000 * kGiB}};
  for (int index = 0; index < 8; ++index) {
    protocol::GpuFacts& gpu = report.gpus.emplace_back(
        protocol::GpuFacts{.uuid = fmt::format("GPU-{:0>34}-{}", name_, index),
                           .index = index,
                           .model = "NVIDIA H100 80GB HBM3",
                           .serial = fmt::format("16{:0>10}{}", name_.substr(5), index),
                           .pci = fmt::format("0000:{}b:00.0", index + 1),
                           .memory_bytes = 80 * kGiB,
                           .numa_node = index / 4,
                           .cpu_millis = 13'000,
                           .host_memory_bytes = 230 * kGiB,
                           .links = std::vector<std::string>(8, "NV18"),
                           .classes = {protocol::Isolation::dedicated}});
    for (int cpu = 0; cpu < 14; ++cpu) gpu.cpus.push_back(index * 14 + cpu);
    report.readings.push_back(
        {gpu.uuid, index, index, gpu.memory_bytes, 500 * kMiB, 0, 0, sent_at_.count() * 400});
  }
  for (const auto& [lease, pod] : pods_) {
    report.workloads.push_back(
        {.lease = lease,
         .run = pod.run,
         .phase = protocol::Phase::ready,
         .host_key =
             "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEdsvHHjDFMHqFRBK1pMKcRrDKHc3rFMlDpPOXWgN0Tp"});
    report.evidence.push_back({lease, pod.run, report.boot, pod.since.count(), sent_at_.count()});
    report.egress.push_back({lease, "series", sent_at_.count()});
    for (protocol::CardReading& card : report.readings) {
      if (std::ranges::count(pod.gpus, card.uuid) == 0) continue;
      card.used_bytes = (40 + sequence_ % 20) * kGiB;
      card.percent = 70 + sequence_ % 30;
      card.leases.push_back(
          {lease, card.total_bytes - card.driver_bytes, card.used_bytes, card.percent});
      report.busy_gpus.push_back(card.uuid);
    }
  }
  return report;
}

void SimulatedNode::acknowledge(const protocol::Receipt& receipt) {
  sequence_ = std::max(sequence_, receipt.sequence);
}

namespace {

using Tls = net::Owned<SSL, SSL_free>;

struct Agent {
  enum class Call { none, report, news };

  SimulatedNode node;
  net::Owned<X509, X509_free> certificate;
  host::Descriptor socket;
  Tls tls;
  Call call = Call::none;
  std::string out, in;
  int64_t generation = 0;
  int failures = 0;
  bool has_news = true, has_reported = false, is_back = false;
  Duration report_at{}, ordered_at{}, deadline{};
};

net::Owned<X509, X509_free> certificate_in(std::string_view pem) {
  return net::Owned<X509, X509_free>(
      PEM_read_bio_X509(net::bio_of(pem).get(), nullptr, nullptr, nullptr));
}

}  // namespace

class FleetAgents::Core {
 public:
  Core(const std::string& authority, const std::string& key,
       std::span<const protocol::JoinReply> nodes, Duration every, AgentCounts& counts)
      : key_(PEM_read_bio_PrivateKey(net::bio_of(key).get(), nullptr, nullptr, nullptr)),
        every_(every),
        counts_(counts) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context_.get()), certificate_in(authority).get());
    SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
    net::send_no_authority(context_.get());
    SSL_CTX_set_mode(context_.get(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                         SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    for (const protocol::JoinReply& node : nodes) {
      Agent& agent =
          agents_.emplace_back(SimulatedNode(node.name), certificate_in(node.certificate));
      agent.deadline = agent.report_at = monotonic_now() + every * agents_.size() / nodes.size();
    }
  }

  void run(const std::stop_token& stop) {
    std::array<epoll_event, 256> events{};
    for (Duration swept_at{}; !stop.stop_requested();) {
      if (must_reconnect) drop_all();
      const int count = epoll_wait(poller_.get(), events.data(), events.size(), 20);
      for (int index = 0; index < count; ++index)
        advance(*static_cast<Agent*>(events[index].data.ptr));
      if (monotonic_now() - swept_at < 20ms) continue;
      swept_at = monotonic_now();
      for (uint32_t number = 0; Agent& agent : agents_) {
        ++number;
        if (agent.deadline <= swept_at) agent.tls ? give_up(agent) : dial(agent, number);
      }
    }
  }

  std::atomic<bool> must_reconnect = false;

 private:
  void drop_all() {
    counts_.back = 0;
    for (Agent& agent : agents_) {
      hang_up(agent);
      agent.has_reported = agent.is_back = false;
      agent.has_news = true;
      agent.deadline = {};
    }
    must_reconnect = false;
  }

  // Each from an address of its own.
  void dial(Agent& agent, uint32_t number) {
    agent.socket = host::Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
    const sockaddr_in own{AF_INET, 0, {htonl(0x7F100000 + number)}},
        server{AF_INET, htons(8472), {htonl(INADDR_LOOPBACK)}};
    const int yes = 1;
    setsockopt(agent.socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    require(bind(agent.socket.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own) == 0,
            "a socket for each agent");
    (void)connect(agent.socket.get(), reinterpret_cast<const sockaddr*>(&server), sizeof server);
    agent.tls.reset(SSL_new(context_.get()));
    SSL_use_certificate(agent.tls.get(), agent.certificate.get());
    SSL_use_PrivateKey(agent.tls.get(), key_.get());
    SSL_set_fd(agent.tls.get(), agent.socket.get());
    SSL_set_connect_state(agent.tls.get());
    epoll_event wanted{EPOLLIN | EPOLLOUT | EPOLLET, {&agent}};
    epoll_ctl(poller_.get(), EPOLL_CTL_ADD, agent.socket.get(), &wanted);
    agent.deadline = monotonic_now() + protocol::kReportTimeout;
  }

  static void hang_up(Agent& agent) {
    agent.tls.reset();
    agent.socket = {};
    agent.call = Agent::Call::none;
    agent.out = agent.in = "";
    agent.generation = 0;
  }

  // It pauses as a real agent does.
  void give_up(Agent& agent) {
    ++counts_.failures;
    hang_up(agent);
    agent.failures = std::min(agent.failures + 1, 6);
    agent.deadline =
        monotonic_now() + Duration((50 << agent.failures) + random_.below(25U << agent.failures));
  }

  void ask(Agent& agent) {
    const Duration now = monotonic_now();
    if (agent.has_news || now >= agent.report_at - 1s) {
      const std::string body = json::print(agent.node.report());
      agent.out = fmt::format(
          "POST /agent/v1/reports HTTP/1.1\r\nhost: server\r\ncontent-length: {}\r\n\r\n{}",
          body.size(), body);
      agent.call = Agent::Call::report;
      agent.deadline = now + protocol::kReportTimeout;
      return;
    }
    if (now - agent.ordered_at >= 4 * every_ - 1s) agent.generation = 0;
    agent.out =
        fmt::format("GET /agent/v1/news?generation={}&wait={} HTTP/1.1\r\nhost: server\r\n\r\n",
                    agent.generation, format_duration(agent.report_at - now));
    agent.call = Agent::Call::news;
    agent.deadline = agent.report_at + 10s;
  }

  Result<> heed(Agent& agent, std::string_view body) {
    const Duration now = monotonic_now();
    if (agent.call == Agent::Call::report) {
      const auto receipt = TRY(json::parse<protocol::Receipt>(body));
      agent.node.acknowledge(receipt);
      agent.has_news = !receipt.accepted;
      if (!receipt.accepted) return {};
      ++counts_.reports;
      agent.has_reported = true;
      counts_.latest_ms = std::max<int64_t>(counts_.latest_ms, (now - agent.report_at).count());
      while (agent.report_at - 1s <= now) agent.report_at += every_;
    } else if (const auto news = TRY(json::parse<protocol::News>(body)); news.desired) {
      agent.generation = news.desired->generation;
      agent.ordered_at = now;
      agent.has_news = agent.node.obey(*news.desired);
      if (agent.has_reported && !std::exchange(agent.is_back, true)) ++counts_.back;
    }
    agent.failures = 0;
    return {};
  }

  // Returns whether a whole reply has come, and has been acted on.
  Result<bool> take_reply(Agent& agent) {
    constexpr std::string_view kLength = "content-length: ";
    const size_t head = agent.in.find("\r\n\r\n"), length = agent.in.find(kLength);
    if (head == std::string::npos) return false;
    if (!agent.in.starts_with("HTTP/1.1 200") || length > head) return internal("refused");
    const std::string_view body = std::string_view(agent.in).substr(head + 4);
    if (body.size() < std::strtoull(&agent.in[length + kLength.size()], nullptr, 10)) return false;
    TRY(heed(agent, body));
    std::string().swap(agent.in);
    return true;
  }

  void advance(Agent& agent) {
    while (agent.tls) {
      int moved = 0;
      if (SSL_is_init_finished(agent.tls.get()) == 0) {
        moved = SSL_do_handshake(agent.tls.get());
        if (moved > 0) ask(agent);
      } else if (!agent.out.empty()) {
        moved = SSL_write(agent.tls.get(), agent.out.data(), static_cast<int>(agent.out.size()));
        agent.out = agent.out.substr(std::max(moved, 0));
      } else if (moved =
                     SSL_read(agent.tls.get(), buffer_.data(), static_cast<int>(buffer_.size()));
                 moved > 0) {
        agent.in.append(buffer_.data(), moved);
        const Result<bool> is_answered = take_reply(agent);
        if (!is_answered) return give_up(agent);
        if (*is_answered) ask(agent);
      }
      if (moved > 0) continue;
      const int why = SSL_get_error(agent.tls.get(), moved);
      ERR_clear_error();
      if (why != SSL_ERROR_WANT_READ && why != SSL_ERROR_WANT_WRITE) give_up(agent);
      return;
    }
  }

  net::Owned<SSL_CTX, SSL_CTX_free> context_{SSL_CTX_new(TLS_client_method())};
  net::Owned<EVP_PKEY, EVP_PKEY_free> key_;
  const Duration every_;
  AgentCounts& counts_;
  host::Descriptor poller_{epoll_create1(0)};
  std::deque<Agent> agents_;
  SystemRandom random_;
  std::array<char, 16384> buffer_{};
};

FleetAgents::FleetAgents(const std::string& authority, const std::string& key,
                         std::span<const protocol::JoinReply> nodes, Duration every)
    : core_(std::make_unique<Core>(authority, key, nodes, every, counts)) {}
FleetAgents::~FleetAgents() = default;

void FleetAgents::run(const std::stop_token& stop) { core_->run(stop); }

void FleetAgents::reconnect() {
  core_->must_reconnect = true;
  while (core_->must_reconnect) std::this_thread::sleep_for(1ms);
}

}  // namespace sublet
