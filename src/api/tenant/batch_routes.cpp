// OpenAI's Files and Batch API. The gateway itself takes uploads and sends files' contents.
#include "api/inference_gate.hpp"
#include "control/inference/batches.hpp"

namespace sublet::api {
namespace {

Result<store::PageRequest> page_for(const protocol::OpenAiQuery& query, int usual) {
  if (query.order && query.order != "asc" && query.order != "desc")
    return invalid("order: use asc or desc");
  return page_of(
      protocol::PageQuery{query.after, query.limit.value_or(usual), query.order != "asc"});
}

template <class Row, class View>
auto as_list(const store::PageOf<Row>& page, View view) {
  protocol::OpenAiList<std::remove_cvref_t<std::invoke_result_t<View, const Row&>>> list{
      .has_more = page.next.has_value()};
  for (const Row& row : page.rows) list.data.push_back(std::invoke(view, row));
  if (page.rows.empty()) return list;
  list.first_id = page.rows.front().id.text();
  list.last_id = page.rows.back().id.text();
  return list;
}

}  // namespace

void add_batch_routes(Routes& routes, const Service& service) {
  namespace inference = control::inference;
  using protocol::Batch;
  using protocol::Nothing;
  using protocol::OpenAiQuery;
  constexpr auto kRead = protocol::Permission::read_leases, kRun = protocol::Permission::run_leases;
  routes.add("GET", "/openai/v1/files", {"listFiles", "List batch files", kRead},
             [](Call& call, const OpenAiQuery& query) -> Result<protocol::FileList> {
               return as_list(TRY(inference::files_of(call.tx, call.tenant(), query.purpose,
                                                      TRY(page_for(query, 1000)))),
                              &inference::File::view);
             });
  routes.add("GET", "/openai/v1/files/{id}", {"getFile", "Show a batch file", kRead},
             [](Call& call, const Nothing&) -> Result<protocol::OpenAiFile> {
               return TRY(inference::file_of(call.tx, call.tenant(), call.id())).view();
             });
  routes.add("DELETE", "/openai/v1/files/{id}", {"removeFile", "Delete a batch file", kRun},
             [](Call& call, const Nothing&) -> Result<protocol::FileRemoval> {
               return protocol::FileRemoval{
                   TRY(inference::remove_file(call.tx, call.tenant(), call.id())).id};
             });
  routes.add("POST", "/openai/v1/batches", {"createBatch", "Run a file of requests", kRun},
             [&](Call& call, const protocol::NewBatch& request) -> Result<Batch> {
               return TRY(inference::create_batch(call.tx, service.policy.inference, call.tenant(),
                                                  key_name_of(call.caller), request))
                   .shown;
             });
  routes.add("GET", "/openai/v1/batches", {"listBatches", "List batches", kRead},
             [](Call& call, const OpenAiQuery& query) -> Result<protocol::BatchList> {
               return as_list(TRY(store::page<inference::StoredBatch>(
                                  call.tx, TRY(page_for(query, 20)), call.tenant().rows())),
                              &inference::StoredBatch::shown);
             });
  routes.add("GET", "/openai/v1/batches/{id}", {"getBatch", "Show a batch", kRead},
             [](Call& call, const Nothing&) -> Result<Batch> {
               return TRY(inference::batch_of(call.tx, call.tenant(), call.id())).shown;
             });
  routes.add("GET", "/openai/v1/batches/{id}/manifest",
             {"getManifest", "Read a batch's counts and hashes", kRead},
             [](Call& call, const Nothing&) -> Result<protocol::Manifest> {
               return TRY(inference::batch_of(call.tx, call.tenant(), call.id())).manifest;
             });
  routes.add("POST", "/openai/v1/batches/{id}/cancel",
             {"cancelBatch", "Cancel a batch, and keep its finished lines", kRun},
             [](Call& call, const Nothing&) -> Result<Batch> {
               return TRY(inference::cancel_batch(call.tx, call.tenant(), call.id())).shown;
             });
}

}  // namespace sublet::api
