// A tenant's SSH keys, API keys and projects.
#include "cli/commands.hpp"
#include "cli/ssh_access.hpp"
#include "cli/tables.hpp"
#include "protocol/billing.hpp"

namespace sublet::cli {
namespace {

using protocol::Project;
using protocol::SshKey;

Result<> list_ssh_keys(Api& api, const Given& given) {
  return show_list(given, api.list<SshKey>("/v1/ssh-keys"), {"ID", "NAME", "FINGERPRINT", "OPENS"},
                   "There are no SSH keys.", [](const SshKey& key) -> Row {
                     return {key.id.text(), key.name, key.fingerprint,
                             key.lease     ? key.lease->text()
                             : key.project ? key.project->text()
                                           : "all pods"};
                   });
}

Result<> add_ssh_key(Api& api, const Given& given) {
  const protocol::NewSshKey request{TRY(read_public_keys(given.text("FILE"))),
                                    TRY(given.get("--name")), TRY(given.get("--project"))};
  return show(given, api.send<SshKey>("POST", "/v1/ssh-keys", request), [](const SshKey& key) {
    print_line(fmt::format("Saved {} as {}.", key.fingerprint, key.id));
  });
}

Result<> remove_ssh_key(Api& api, const Given& given) {
  return show(
      given, api.remove<SshKey>(path_to("/v1/ssh-keys", given.text("ID"))), [](const SshKey& key) {
        print_line(
            fmt::format("Removed {}. Sessions that are already open stay open.", key.fingerprint));
      });
}

Row project_row(const Project& project) {
  return {project.name, project.gpu_quota ? std::to_string(*project.gpu_quota) : "none",
          project.id.text()};
}

const Row kProjectHeading{"NAME", "GPU QUOTA", "ID"};

void print_project(const Project& project) { print_rows({kProjectHeading, project_row(project)}); }

Result<> list_projects(Api& api, const Given& given) {
  return show_list(given, api.list<Project>("/v1/projects"), kProjectHeading,
                   "There are no projects.", &project_row);
}

Result<> create_project(Api& api, const Given& given) {
  const protocol::NewProject request{given.text("NAME"), TRY(given.get<int64_t>("--gpus"))};
  return show(given, api.send<Project>("POST", "/v1/projects", request), &print_project);
}

Result<> set_quota(Api& api, const Given& given) {
  const protocol::ProjectQuota quota{TRY(given.get<int64_t>("--gpus"))};
  return show(
      given, api.send<Project>("PUT", path_to("/v1/projects", given.text("NAME"), "/quota"), quota),
      &print_project);
}

const Row kBudgetHeading{"PROJECT", "MONTH", "SPENT", "BUDGET"};

Row budget_row(const protocol::Budget& budget) {
  return {budget.name, budget.month.text(), fine_amount(budget.spent),
          !budget.amount
              ? "none"
              : fmt::format("{}{}{}", *budget.amount, budget.is_default ? " (the default)" : "",
                            budget.warn_only ? ", warns only" : "")};
}

Result<> set_budget(Api& api, const Given& given) {
  const protocol::NewBudget budget{TRY(given.get<Money>("AMOUNT")), given.has("--warn-only")};
  return show(given,
              api.send<protocol::Budget>(
                  "PUT", path_to("/v1/projects", given.text("NAME"), "/budget"), budget),
              [](const protocol::Budget& set) { print_rows({kBudgetHeading, budget_row(set)}); });
}

Result<> list_budgets(Api& api, const Given& given) {
  return show_list(given, api.list<protocol::Budget>("/v1/budgets"), kBudgetHeading,
                   "There are no projects.", &budget_row);
}

}  // namespace

std::vector<Command> account_commands() {
  const std::vector<Option> project{
      argument("NAME", "The project's name"),
      {"--gpus", "N", "The most GPUs that it may hold (no limit of its own)"},
      json_flag()};
  return {
      group("ssh-keys", "Manage the SSH keys that open your pods",
            {{"ls", "List SSH keys", {json_flag()}, as(Role::tenant, &list_ssh_keys)},
             {"add",
              "Save a key; it opens running pods too",
              {argument("FILE", "A public key, or - for standard input"),
               {"--name", "NAME", "What to call it (its comment)"},
               {"--project", "NAME", "Open only this project's pods"},
               json_flag()},
              as(Role::tenant, &add_ssh_key)},
             {"rm",
              "Remove a key from every pod",
              {argument("ID", "The key's id"), json_flag()},
              as(Role::tenant, &remove_ssh_key)}}),
      key_commands(Role::tenant, "Manage your API keys", {},
                   [](const Given&) { return "/v1/api-keys"; }),
      group("projects", "Divide your organisation into projects",
            {{"ls", "List projects", {json_flag()}, as(Role::tenant, &list_projects)},
             {"create", "Create a project", project, as(Role::tenant, &create_project)},
             {"quota", "Set or clear a project's GPU quota", project, as(Role::tenant, &set_quota)},
             {"budgets",
              "List each project's budget and what it has spent",
              {json_flag()},
              as(Role::tenant, &list_budgets)},
             {"budget",
              "Set or clear a project's monthly budget",
              {project[0],
               {"AMOUNT", "", "Before tax; leave it out to clear the budget"},
               flag("--warn-only", "Warn, but stop nothing"),
               json_flag()},
              as(Role::tenant, &set_budget)}})};
}

}  // namespace sublet::cli
