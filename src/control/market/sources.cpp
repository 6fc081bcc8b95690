#include "control/market/sources.hpp"

#include "control/market/source_books.hpp"
#include "control/market/supplied_nodes.hpp"
#include "net/url.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::market {
namespace {

Result<> check_markup(Percent markup) {
  return markup >= Percent() && markup.millionths <= 10 * Percent::kWhole
             ? Result<>()
             : invalid("markup: use 0 to 1000");
}

Result<> check_key(const std::string& key) {
  return key.size() <= 200 && text::is_word(key, "_-") ? Result<>()
                                                       : invalid("key: this is not a Sublet key");
}

}  // namespace

protocol::ApiClient client_for(const std::string& url, const std::optional<std::string>& authority,
                               std::string key) {
  return {{.base_url = url,
           .authority = authority.value_or(""),
           .timeout = 10s,
           .most_body_bytes = 256 * kMiB},
          std::move(key)};
}

Result<protocol::SpareCapacity> ask_for_capacity(protocol::ApiClient& client, const Policy& policy,
                                                 const std::stop_token& stop) {
  auto capacity = TRY(client.get<protocol::SpareCapacity>("/v1/federation/capacity", stop));
  if (capacity.currency != policy.billing.currency)
    return invalid("it bills in {}, and this cloud in {}", text::printable(capacity.currency, 10),
                   policy.billing.currency);
  if (capacity.floor <= Money() || capacity.floor > Money::of(100'000) ||
      !check_slug(capacity.region) || capacity.most_gpus < 0 || capacity.per_gpu.disk_bytes < 0 ||
      capacity.per_gpu.disk_bytes > 10'000 * kGiB || capacity.notice > 30 * 24h)
    return invalid("its floor, region, size or notice is impossible");
  return capacity;
}

Result<Introduction> meet(const Policy& policy, const protocol::NewSource& request) {
  TRY(check_markup(request.markup));
  TRY(check_key(request.key));
  const net::Url url = TRY(about("url", net::Url::parse_http(request.url)));
  if (!url.origin().starts_with("https:") && !is_loopback(url.host))
    return invalid("url: use https, since the key and customers' secrets go there");
  protocol::ApiClient client = client_for(url.origin(), request.authority, request.key);
  const auto met = [&]() -> Result<Introduction> {
    return Introduction{TRY(ask_for_capacity(client, policy)),
                        TRY(client.get<protocol::SigningKey>("/v1/invoice-key")).public_key};
  }();
  if (!met)
    return fail(ErrorKind::conflict, "source_refused", "{} cannot be used: {}", url.origin(),
                met.error().detail);
  return met;
}

Result<Source> add_source(Tx& tx, const crypto::Sealer& sealer, const protocol::NewSource& request,
                          const Introduction& introduction) {
  const protocol::Organisation org =
      TRY(identity::create_organisation(tx, {request.name, protocol::Quota{0, 0}}));
  const catalog::Listing listing =
      TRY(open_listing(tx,
                       {.org = org.id,
                        .name = "source",
                        .host = protocol::HostKind::source,
                        .supplier = org.name,
                        .verification = {protocol::VerificationState::passed,
                                         "Its own operator checks each hand-over."}},
                       introduction.capacity.region, false));
  Source source{.org = org.id,
                .name = org.name,
                .url = TRY(net::Url::parse_http(request.url)).origin(),
                .sealed_key = sealer.seal(request.key, tx.random()),
                .authority = request.authority,
                .public_key = introduction.public_key,
                .node = listing.node,
                .markup = request.markup,
                .capacity = introduction.capacity,
                .heard_at = tx.now()};
  TRY(tx.insert(source));
  return source;
}

Result<Source> lock_source(Tx& tx, const OrgId& org) {
  TRY(identity::lock(tx, org));
  auto source = TRY(tx.find<Source>("WHERE org = ?", org));
  if (!source) return not_found("the organisation is not a source");
  return *std::move(source);
}

Result<Source> change_source(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                             const OrgId& org, const protocol::SourceChange& change) {
  Source source = TRY(lock_source(tx, org));
  source.markup = change.markup.value_or(source.markup);
  source.on_sale = change.on_sale.value_or(source.on_sale);
  TRY(check_markup(source.markup));
  if (change.key) {
    TRY(check_key(*change.key));
    source.sealed_key = sealer.seal(*change.key, tx.random());
  }
  TRY(tx.update(source));
  TRY(relist(tx, policy, source));
  return source;
}

Result<> relist(Tx& tx, const Policy& policy, const Source& source) {
  if (TRY(fleet::lock(tx, source.node)).removed) return {};
  catalog::Listing listing = TRY(catalog::listing_of(tx, source.node));
  const protocol::SpareCapacity& capacity = *source.capacity;
  if (!source.on_sale || !capacity.gpu_model)
    return listing.terms ? withdraw(tx, policy, source.node) : Result<>();
  const protocol::ListingTerms terms{
      .floor = std::max(capacity.floor + source.markup.of(capacity.floor, 4), capacity.floor),
      .isolation = protocol::Isolation::dedicated,
      .notice = capacity.notice};
  const std::string model = planning::short_name(*capacity.gpu_model);
  if (json::print(listing.terms) == json::print(terms) && listing.cost == capacity.floor &&
      listing.claimed.gpu_model == model)
    return {};
  listing.cost = capacity.floor;
  listing.claimed.gpu_model = model;
  TRY(tx.update(listing));
  return set_terms(tx, policy, source.node, terms);
}

Result<protocol::Source> view_of(Tx& tx, const Source& source) {
  return protocol::Source{
      source.org,
      source.name,
      source.url,
      TRY(catalog::listing_of(tx, source.node)).id,
      source.markup,
      source.on_sale,
      source.capacity,
      source.heard_at,
      source.failure,
      TRY(tx.value<int64_t>("SELECT COUNT(*) FROM trades WHERE source = ? AND ended = 0",
                            source.org)),
      TRY(books_of(tx, source))};
}

}  // namespace sublet::control::market
