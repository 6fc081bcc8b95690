#include "agent/kubernetes/eighths.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sublet::agent::kubernetes {

using connectors::kube::DeviceIds;

Result<EighthsOfCard> EighthsOfCard::of(const DeviceIds& ids) {
  EighthsOfCard share;
  for (const std::string& id : ids) {
    const size_t mark = std::min(id.find("::"), id.size());
    const int64_t eighth = text::to_integer(id.substr(std::min(mark + 2, id.size()))).value_or(-1);
    if (eighth < 0 || eighth >= Eighths::kPerGpu || !text::is_word(id.substr(0, mark), "-"))
      return invalid("\"{}\" is not an eighth of a GPU", text::printable(id));
    if (share.taken.any() && share.gpu != id.substr(0, mark))
      return fail(
          ErrorKind::conflict, "spans_cards",
          "no one GPU of this node has {} free, and a share never spans cards; ask for fewer, "
          "or for whole GPUs",
          text::count_of(std::ssize(ids), "eighth"));
    share.gpu = id.substr(0, mark);
    share.taken.set(eighth);
  }
  if (ids.empty()) return invalid("a share needs at least one eighth");
  return share;
}

DeviceIds prefer_one_card(const DeviceIds& free, const DeviceIds& needed, size_t count) {
  const auto card_of = [](const std::string& id) { return id.substr(0, id.find("::")); };
  DeviceIds rest = free;
  std::erase_if(rest, [&](const std::string& id) { return std::ranges::count(needed, id) > 0; });
  std::map<std::string, size_t> room;
  for (const std::string& id : rest) ++room[card_of(id)];
  std::ranges::sort(rest, {}, [&](const std::string& id) {
    const std::string card = card_of(id);
    const bool fits = needed.empty() ? room[card] >= count : card == card_of(needed.front());
    return std::tuple(!fits, room[card], id);
  });
  DeviceIds chosen = needed;
  for (auto id = rest.begin(); id != rest.end() && chosen.size() < count; ++id)
    chosen.push_back(*id);
  return chosen;
}

}  // namespace sublet::agent::kubernetes
