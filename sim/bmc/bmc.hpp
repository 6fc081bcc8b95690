// A simulated BMC: a Redfish service with state, and with the ways of one vendor or another.
#pragma once

#include <mutex>
#include <set>

#include "net/http_server.hpp"

namespace sim {

struct Quirks {
  static sublet::Result<Quirks> of(std::string_view vendor);

  std::string manufacturer = "Sublet";
  std::string system_id = "1";
  std::string cd_target = "Cd";
  bool has_action_info = false;
  bool has_baseboard = false;      // It is listed first, and has the GPUs.
  bool needs_if_match = false;     // With its tag not weak, or `*`.
  bool boots_by_settings = false;  // The system itself refuses boot fields.
  bool wants_every_boot_field = false;
  bool forgets_unless_enabled = false;
  bool refuses_unchanged = false;
  bool is_busy_after_power = false;
  bool makes_jobs = false;  // For BIOS changes, which need a time. A new one is not found at once.
  bool has_media_in_manager = false;
  bool inserts_by_patch = false;
  bool refuses_inserted = false;
  bool needs_protocol = false;
  bool hangs_at_force_restart = false;
};

struct Boot {
  std::string target;  // "Pxe", "Cd" or "Hdd".
  std::string media;   // The URL of what is in the virtual drive.
};

// What the BMC powers.
class Machine {
 public:
  virtual ~Machine() = default;
  virtual void turn_on(const Boot& boot) = 0;
  virtual void turn_off() = 0;
  virtual void press_button() = 0;
  virtual bool is_on() = 0;
};

class Bmc final : public sublet::net::Handler {
 public:
  struct State {
    std::string serial = "SIM0001";
    std::string password = "first password";
    std::string mac = "52:54:00:00:00:01";
    int gpus = 2;
    std::vector<std::string> drives{"SIMDRIVE0", "SIMDRIVE1"};
    std::vector<std::string> accounts{"admin"};
    std::map<std::string, std::string> bios{{"SecureBoot", R"("Disabled")"}, {"Sriov", "true"}};
    std::map<std::string, std::string> firmware{{"BIOS", "1.4"}, {"BMC", "7.10"}};
    std::map<std::string, std::string> health;  // By a part's id, where it is not OK.
    std::set<std::string> tokens;
    // Faults.
    bool omits_fields = false;  // Until it is restarted.
    bool stays_sick = false;
    bool wants_new_password = false;
    int failing_requests = 0;
    sublet::Duration delay{};
    // What it has been through.
    int logins = 0, rejected_logins = 0, restarts = 0;
  };

  Bmc(Quirks quirks, Machine& machine) : quirks_(std::move(quirks)), machine_(machine) {}

  template <class F>
  auto with_state(F use) {
    const std::scoped_lock lock(mutex_);
    return use(state_);
  }

  sublet::net::Response handle(const sublet::net::Request& request) override;
  sublet::net::Response refuse(const sublet::net::Request&,
                               const sublet::net::Refusal& refusal) override {
    return {refusal.status};
  }

 private:
  using Response = sublet::net::Response;
  using Fields = std::map<std::string, std::string>;

  std::string system() const { return "/redfish/v1/Systems/" + quirks_.system_id; }
  std::string media() const {
    return (quirks_.has_media_in_manager ? "/redfish/v1/Managers/BMC" : system()) + "/VirtualMedia";
  }
  // Every resource, by its path, without its @odata.id.
  std::map<std::string, std::string> tree();
  std::string system_fields();
  std::string boot_fields() const;
  void add_parts(std::map<std::string, std::string>& all) const;

  Response log_in(Fields body);
  Response post(const std::string& path, Fields body);
  Response patch(const std::string& path, Fields body);
  Response reset(const std::string& type);
  Response set_boot(const std::string& path, Fields boot);

  std::mutex mutex_;
  const Quirks quirks_;
  Machine& machine_;
  State state_;
  std::string target_ = "None", enabled_ = "Disabled", image_;
  Fields pending_;
  bool is_busy_ = false;
  int job_polls_ = 0;
};

}  // namespace sim
