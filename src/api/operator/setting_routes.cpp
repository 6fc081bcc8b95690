// The brand, who may sign up, and the mail outbox.
#include "api/service.hpp"
#include "control/notifications/outbox.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;
using protocol::SignUpPolicy;

void add_setting_routes(Routes& routes, const Service& service) {
  constexpr auto kAdmin = protocol::Permission::administer_cloud;
  routes.add("PUT", "/operator/v1/brand",
             {"setBrand", "Set the name, colour and terms", kAdmin, 200, Trace::with_input},
             [&](Call& call, const protocol::Brand& brand) -> Result<protocol::Brand> {
               TRY(storefront::set_brand(call.tx, brand));
               return storefront::brand(call.tx, service.policy.billing);
             });
  routes.add("PUT", "/operator/v1/logo", {"setLogo", "Set or remove the logo", kAdmin},
             [](Call& call, const protocol::Logo& logo) -> Result<Nothing> {
               TRY(storefront::set_logo(call.tx, logo));
               return Nothing();
             });
  routes.add("GET", "/operator/v1/sign-up-policy",
             {"getSignUpPolicy", "Show who may sign up, and with what limits",
              protocol::Permission::read_cloud},
             [](Call& call, const Nothing&) { return storefront::sign_up_policy(call.tx); });
  routes.add("PUT", "/operator/v1/sign-up-policy",
             {"setSignUpPolicy", "Set who may sign up, and with what limits", kAdmin, 200,
              Trace::with_input},
             [](Call& call, const SignUpPolicy& policy) -> Result<SignUpPolicy> {
               TRY(storefront::set_sign_up_policy(call.tx, policy));
               return policy;
             });
  const auto view = [&](Tx& tx, const notifications::Mail& mail) {
    return notifications::view_of(tx, service.policy, service.keys.sealer, mail);
  };
  routes.add("GET", "/operator/v1/mail", {"listMail", "Read the outbox", kAdmin},
             [view](Call& call,
                    const protocol::PageQuery& query) -> Result<protocol::Page<protocol::Mail>> {
               return present(TRY(notifications::outbox(call.tx, TRY(page_of(query)))),
                              [&](const notifications::Mail& mail) -> Result<protocol::Mail> {
                                protocol::Mail shown = TRY(view(call.tx, mail));
                                const auto reader =
                                    shown.text && !mail.letter.for_staff
                                        ? TRY(identity::user_by_email(call.tx, false, shown.to))
                                        : std::nullopt;
                                if (!reader) return shown;
                                // Its link may open their account.
                                for (const identity::Member& member :
                                     TRY(identity::memberships(call.tx, reader->id)))
                                  call.visit.trail.orgs.insert(*member.org);
                                return shown;
                              });
             });
  routes.add("POST", "/operator/v1/mail/test",
             {"sendTestMail", "Send a test mail", kAdmin, 202, Trace::with_input},
             [view](Call& call, const protocol::ResetRequest& to) -> Result<protocol::Mail> {
               return view(
                   call.tx,
                   TRY(notifications::queue_mail(
                       call.tx, TRY(about("email", mail_address(to.email))),
                       {"A test", {"Mail from your cloud arrives."}, "Open the storefront", "/"})));
             });
}

}  // namespace sublet::api
