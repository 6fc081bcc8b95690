#include "control/catalog/templates.hpp"

namespace sublet::control::catalog {
namespace {

using protocol::Template;

Result<> check(const Template& given) {
  TRY(about("id", check_slug(given.id)));
  TRY(about("name", check_label(given.name)));
  if (given.description && !given.description->empty())
    TRY(about("description", check_prose(*given.description, 1000)));
  return {};
}

}  // namespace

Result<Template> find_template(Tx& tx, std::string_view id) {
  auto found = TRY(tx.find<Template>("WHERE id = ?", id));
  if (!found)
    return not_found("there is no template \"{}\"; `sublet templates` lists them",
                     text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<Template>> templates(Tx& tx, const store::PageRequest& page) {
  return store::page<Template>(tx, page, store::Where());
}

Result<> create_template(Tx& tx, const Template& made) {
  TRY(check(made));
  if (TRY(tx.find<Template>("WHERE id = ?", made.id)))
    return fail(ErrorKind::conflict, "name_taken", "id: there is already a template \"{}\"",
                made.id);
  return tx.insert(made);
}

Result<> replace_template(Tx& tx, const Template& changed) {
  TRY(find_template(tx, changed.id));
  TRY(check(changed));
  return tx.update(changed);
}

Result<Template> remove_template(Tx& tx, std::string_view id) {
  Template removed = TRY(find_template(tx, id));
  TRY(tx.execute("DELETE FROM templates WHERE id = ?", id));
  return removed;
}

Result<protocol::LeaseOrder> apply_template(Tx& tx, protocol::LeaseOrder order) {
  if (!order.template_) return order;
  const Result<Template> found = find_template(tx, *order.template_);
  if (!found && found.error().kind == ErrorKind::not_found)
    return fail(ErrorKind::invalid, "unknown_template", "template: {}", found.error().detail);
  const Template base = TRY(found);
  if (!order.image) order.image = base.image;
  if (order.command.empty() && !order.entrypoint) order.command = base.command;
  if (order.http_ports.empty()) order.http_ports = base.http_ports;
  if (!order.min_cuda) order.min_cuda = base.min_cuda;
  for (const auto& [name, value] : base.env) {
    if (!order.secrets.contains(name)) order.env.try_emplace(name, value);
  }
  return order;
}

Result<std::vector<std::string>> images_to_pre_pull(Tx& tx) {
  return tx.select<std::string>(
      "SELECT DISTINCT image FROM templates WHERE pre_pull = 1 ORDER BY image");
}

}  // namespace sublet::control::catalog
