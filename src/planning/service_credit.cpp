#include "planning/service_credit.hpp"

#include "base/calendar.hpp"
#include "planning/rating.hpp"

namespace sublet::planning {

Result<> check(const protocol::ServiceLevel& level) {
  TRY(about("objective", check_share(level.objective)));
  TRY(about("cap", check_share(level.cap)));
  if (level.credit > Percent() && level.credit.millionths <= 100 * Percent::kWhole) return {};
  return invalid("credit: it is a percentage above 0, and at most 10000");
}

int64_t allowed_seconds(const protocol::ServiceLevel& level, Time time) {
  const Month month = Month::of(time);
  return (month.ends() - month.begins()) / 1s * level.objective.rest().millionths / Percent::kWhole;
}

Money credit_for(const protocol::OutageCredited& outage) {
  const protocol::ServiceLevel& level = outage.service_level;
  const int64_t left =
      std::max<int64_t>(allowed_seconds(level, outage.from) - outage.earlier_seconds, 0);
  const int64_t seconds = std::max<int64_t>((outage.to - outage.from) / 1s - left, 0);
  const Money earned =
      level.credit.of(charge(outage.price_per_gpu_hour, {outage.gpu_eighths}, seconds));
  return std::max(std::min(earned, level.cap.of(outage.charged) - outage.credited), Money());
}

}  // namespace sublet::planning
