// Says that a lease is on a host that is not the operator's, and what follows from that.
import { Alert } from "@mantine/core";
import { Eye } from "lucide-react";
import { formatSpan } from "../../format/time";
import { isEnding, type Lease } from "../../leases/lease";
import { THIRD_PARTY_MEANS } from "../../market/hosts";

export function ThirdPartyNotice({ lease }: { lease: Lease }) {
  if (!lease.third_party || isEnding(lease)) return null;
  const { name, notice } = lease.third_party;
  return (
    <Alert
      color="gray"
      role="note"
      icon={<Eye size={18} />}
      title={`This host belongs to ${name}, a third party`}
    >
      {THIRD_PARTY_MEANS} If they take it back, you get at least {formatSpan(notice)} of notice.
    </Alert>
  );
}
