#include "control/identity/owned.hpp"

namespace sublet::control::identity {

Result<> check_addition(Tx& tx, const OrgId& org, std::string_view table, std::string_view noun,
                        const std::string& name, int64_t most, std::string_view live) {
  TRY(check_standing(TRY(organisation(tx, org.text()))));
  TRY(about("name", check_slug(name)));
  if (check_id(name.substr(0, name.find('-')), name))
    return invalid("name: it must not look like an id");
  const auto names = TRY(tx.select<std::string>(
      fmt::format("SELECT name FROM {} WHERE org = ? AND {}", table, live), org));
  if (std::ranges::count(names, name) > 0)
    return fail(ErrorKind::conflict, "name_taken", "name: you already have a {} named \"{}\"", noun,
                name);
  if (std::ssize(names) < most) return {};
  return fail(ErrorKind::conflict, "quota_exceeded",
              "an organisation has at most {}; remove one first", text::count_of(most, noun));
}

}  // namespace sublet::control::identity
