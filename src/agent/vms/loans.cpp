#include "agent/vms/loans.hpp"

namespace sublet::agent {
namespace {

struct Loan {
  Survey before;
  Passthrough passthrough;
};
SUBLET_RECORD(Loan, before, passthrough)

}  // namespace

Result<> Loans::lend(const LeaseId& lease, const Survey& before,
                     const Passthrough& passthrough) const {
  if (passthrough.cards.empty()) return {};
  TRY(host::make_folder(folder_));
  return host::write_file(folder_ / lease.text(), json::print(Loan{before, passthrough}),
                          {.durable = false});
}

Result<Survey> Loans::complete(Result<Survey> found) const {
  std::optional<Survey> before;
  std::map<std::string, std::string> lent;
  for (const host::Path& file : host::list_folder(folder_)) {
    auto loan = host::read_json<Loan>(file);
    if (!loan) continue;
    if (!before || loan->before.cards.size() > before->cards.size())
      before = std::move(loan->before);
    lent.merge(loan->passthrough.cards);
  }
  if (!before || (!found && lent.size() < before->cards.size())) return found;
  Survey whole = found.value_or(*before);
  std::erase_if(whole.cards, [&](const Card& card) { return lent.contains(card.facts.uuid); });
  for (const Card& was : before->cards) {
    const std::string& gpu = was.facts.uuid;
    if (lent.contains(gpu) && is_on_the_bus(lent[gpu])) {
      whole.cards.push_back(was);
      whole.cards.back().activity.percent.reset();
    }
    const auto now =
        std::ranges::find(whole.cards, gpu, [](const Card& card) { return card.facts.uuid; });
    if (now == whole.cards.end()) continue;
    now->facts.index = was.facts.index;
    now->facts.links = was.facts.links;
  }
  std::ranges::sort(whole.cards, {}, [](const Card& card) { return card.facts.index; });
  return whole;
}

}  // namespace sublet::agent
