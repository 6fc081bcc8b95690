#include "control/metering/quotas.hpp"

#include "base/text.hpp"
#include "control/leases/totals.hpp"

namespace sublet::control::metering {

using leases::Lease;

Result<> check_quotas(Tx& tx, const Policy& policy, std::span<const Lease> members) {
  const Lease& lease = members.front();
  const protocol::Organisation organisation = TRY(identity::organisation(tx, lease.org.text()));
  TRY(identity::check_standing(organisation));
  const auto project = TRY(identity::project(tx, {lease.org}, lease.project.text()));
  int64_t others = -1;
  const int64_t asked = lease.eighths.count * lease.needs.nodes;
  Eighths in_org{-asked}, in_project{-asked};
  const auto add = [&](const ProjectId& of, int64_t eighths) {
    in_org.count += eighths;
    in_project.count += of == lease.project ? eighths : 0;
  };
  for (const leases::Total& total : TRY(leases::totals_with(tx, members))) {
    others += total.counted.leases;
    add(total.project, total.counted.eighths);
  }
  for (const Lease& each : TRY(leases::rentals_with(tx, members))) {
    if (each.wants_gpus() &&
        leases::may_overlap(each, lease, tx.now(), policy.placement.turnaround))
      add(each.project, each.eighths.count);
  }
  const auto over = [&](std::string_view whose, int64_t quota, std::string_view unit, auto used) {
    const std::string more = lease.needs.nodes > 1 && unit == "GPU"
                                 ? fmt::format(", and this needs {}", Eighths{asked})
                                 : "";
    return fail(ErrorKind::conflict, "quota_exceeded",
                "{} may hold {} and holds {}{}; release some, or have the quota raised", whose,
                text::count_of(quota, unit), used, more);
  };
  const auto exceeds = [&](Eighths held, int64_t gpus) {
    return (held.count + asked - 1) / Eighths::kPerGpu >= gpus;
  };
  const protocol::Quota& quota = organisation.quota;
  if (others >= quota.leases) return over("your organisation", quota.leases, "lease", others);
  if (exceeds(in_org, quota.gpus)) return over("your organisation", quota.gpus, "GPU", in_org);
  if (project.gpu_quota && exceeds(in_project, *project.gpu_quota))
    return over("project " + project.name, *project.gpu_quota, "GPU", in_project);
  return {};
}

Result<> check_quotas_for_longer(Tx& tx, const Policy& policy, const Lease& before,
                                 std::span<const Lease> members) {
  const auto meets = [&](const Lease& one, const Lease& other) {
    return leases::may_overlap(one, other, tx.now(), policy.placement.turnaround);
  };
  for (const Lease& other : TRY(leases::rentals_with(tx, members))) {
    if (other.booking && meets(other, members.front()) && !meets(other, before))
      return check_quotas(tx, policy, members);
  }
  return {};
}

}  // namespace sublet::control::metering
