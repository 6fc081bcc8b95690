// Disk images for VMs and servers. Tenants see their own and the operator's, and staff see all.
#include "api/service.hpp"
#include "control/catalog/images.hpp"

namespace sublet::api {

using namespace control;
using protocol::MachineImage;
using protocol::Nothing;
using protocol::Permission;

void add_image_routes(Routes& routes, const Service& service) {
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);
  const Requirement keeper = routes.either(Permission::administer, Permission::administer_cloud);
  routes.add(
      "GET", routes.v1("/images"), {"listImages", "List disk images", reader},
      [](Call& call, const protocol::PageQuery& query) -> Result<protocol::Page<MachineImage>> {
        return present(TRY(catalog::images(call.tx, call.caller.org, TRY(page_of(query)))));
      });
  routes.add("GET", routes.v1("/standard-images"),
             {"listStandardImages", "List the cloud images that can be added by name", reader},
             [](Call&, const Nothing&) -> Result<protocol::Page<protocol::NewImage>> {
               return protocol::Page<protocol::NewImage>{catalog::standard_images()};
             });
  routes.add("POST", routes.v1("/images"),
             {"addImage", "Fetch and check a disk image", keeper, 201},
             [&](Call& call, const protocol::NewImage& request) -> Result<MachineImage> {
               TRY(check_standing(call));
               return catalog::add_image(call.tx, service.policy, service.keys.sealer,
                                         call.caller.org, request);
             });
  routes.add("GET", routes.v1("/images/{id}"), {"getImage", "Show a disk image", reader},
             [](Call& call, const Nothing&) {
               return catalog::image(call.tx, call.caller.org, call.id());
             });
  routes.add(
      "PUT", routes.v1("/images/{id}/deprecation"),
      {"deprecateImage", "Set when an image stops taking orders", keeper, 200, Trace::with_input},
      [](Call& call, const protocol::Deprecation& change) {
        return catalog::deprecate_image(call.tx, call.caller.org, call.id(), change.deprecated_at);
      });
  routes.add("DELETE", routes.v1("/images/{id}"),
             {"removeImage", "Delete an image that no lease has", keeper},
             [](Call& call, const Nothing&) {
               return catalog::remove_image(call.tx, call.caller.org, call.id());
             });
}

}  // namespace sublet::api
