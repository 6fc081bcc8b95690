// What a node is listed at, with the ways to list and to withdraw it.
import { Text } from "@mantine/core";
import { call, tenantApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { Facts, Panel } from "../../display/Panel";
import { formatExactMoney } from "../../format/money";
import { formatSpan, formatTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { CLASS_NAMES } from "../../leases/isolation";
import { ListingForm } from "./ListingForm";
import { useMaySupply, type SuppliedNode } from "./queries";

function Withdraw({ node: { id, name, listing } }: { node: SuppliedNode }) {
  return (
    <ConfirmButton
      variant="default"
      size="xs"
      label="Withdraw"
      title={`Withdraw ${name} from the market?`}
      done={`${name} is withdrawn.`}
      action={() =>
        call(tenantApi.DELETE("/v1/supplied-nodes/{id}/listing", { params: { path: { id } } }))
      }
    >
      It takes no new orders. Leases on it get the notice that they were promised
      {listing?.notice && `, which is now ${formatSpan(listing.notice)},`} and are then stopped.
      Keep it running until they are.
    </ConfirmButton>
  );
}

export function ListingPanel({ node }: { node: SuppliedNode }) {
  const { listing, verification, off_sale_reasons } = node;
  const { currency } = useStorefront();
  const isVerified = verification.state === "passed";
  const perHour = (price: string | null) =>
    price && `${formatExactMoney(price, currency)} per GPU-hour`;
  return (
    <Panel
      title="Listing"
      actions={
        useMaySupply() && (
          <>
            {isVerified && <ListingForm node={node} />}
            {listing && <Withdraw node={node} />}
          </>
        )
      }
    >
      {listing ? (
        <Facts
          facts={{
            "Off sale": off_sale_reasons.length > 0 && sentence(off_sale_reasons.join("; ")),
            "On demand": perHour(listing.price_per_gpu_hour),
            "Auction floor": perHour(listing.floor),
            Isolation: listing.isolation && CLASS_NAMES[listing.isolation],
            From: listing.available_from && formatTime(listing.available_from),
            Until: listing.available_until && formatTime(listing.available_until),
            Notice: listing.notice && formatSpan(listing.notice),
          }}
        />
      ) : (
        <Text c="dimmed">
          {isVerified
            ? "It is verified, and buyers will see it once it is listed."
            : "It can be listed once it has passed verification."}
        </Text>
      )}
    </Panel>
  );
}
