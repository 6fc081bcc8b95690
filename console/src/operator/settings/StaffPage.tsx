// The operator's staff.
import { useSession } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import MembersPage from "../../members/MembersPage";
import { RemoveSecondStep } from "../controls/RemoveSecondStep";

export default function StaffPage() {
  const { user } = useSession();
  return (
    <MembersPage
      moreActions={(member) =>
        member.user !== user?.id && (
          <RemoveSecondStep
            member={member}
            action={() =>
              call(
                operatorApi.POST("/operator/v1/members/{id}/remove-totp", {
                  params: { path: { id: member.id } },
                }),
              )
            }
          />
        )
      }
    />
  );
}
