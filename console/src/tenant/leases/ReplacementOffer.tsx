// Other listings to order again on, while a third party's host cannot be reached.
import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useLocation } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatExactMoney } from "../../format/money";
import { formatTime } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { isEnding, type Lease } from "../../leases/lease";
import { THIRD_PARTY_MEANS } from "../../market/hosts";
import { keyOf, type Listing } from "../../market/listing";
import { listingColumns } from "../../market/listingColumns";
import { useMayRunIn } from "../organisation/access";

function Reorder({ lease, listing }: { lease: Lease; listing: Listing }) {
  const [, navigate] = useLocation();
  const { offer, gpu_model, supplier, price_per_gpu_hour } = listing;
  const params = { path: { id: lease.id } };
  return (
    <FormButton
      variant="light"
      size="compact-sm"
      label="Order again"
      aria-label={`Order again on ${gpu_model} from ${supplier ?? "the operator"}`}
      title={`Order ${lease.name} again on another host?`}
      submitLabel="Terminate and order again"
      done={() => "The new lease is starting."}
      form={{
        initialValues: {},
        submit: () => call(tenantApi.POST("/v1/leases/{id}/reorder", { params, body: { offer } })),
        onDone: ({ id }) => navigate(`/leases/${id}`),
      }}
    >
      {() => (
        <>
          <Text>
            This lease is terminated, and <b>everything on its disk is lost</b>. A new one with the
            same image and command starts on {gpu_model}, at{" "}
            {formatExactMoney(price_per_gpu_hour, lease.currency)} per GPU-hour.
          </Text>
          {listing.host !== "operator" && (
            <Text>
              That host belongs to {supplier}, a third party. {THIRD_PARTY_MEANS}
            </Text>
          )}
        </>
      )}
    </FormButton>
  );
}

function Replacements({ lease, since }: { lease: Lease; since: string }) {
  const { id } = lease;
  const mayRun = useMayRunIn()(lease.project);
  const query = useQuery({
    queryKey: ["replacements", id],
    queryFn: () =>
      call(tenantApi.GET("/v1/leases/{id}/replacements", { params: { path: { id } } })),
    refetchInterval: 10_000,
  });
  return (
    <Panel
      flush
      title="Its host cannot be reached"
      description={`It was found to be away on ${formatTime(since)}. Order it again on one of these, or wait: its disk is still there if the host comes back.`}
    >
      <Loaded query={query}>
        {({ items }) => (
          <DataTable<Listing>
            label="Replacements"
            rows={items}
            rowsAtATime={5}
            rowKey={keyOf}
            empty={{ icon: SearchX, title: "Nothing like it is free just now" }}
            columns={[
              ...listingColumns(lease.currency),
              mayRun && {
                header: "Actions",
                kind: "actions",
                cell: (listing) => <Reorder lease={lease} listing={listing} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function ReplacementOffer({ lease }: { lease: Lease }) {
  const since = lease.third_party?.replacement_offered_at;
  return since && !isEnding(lease) && <Replacements lease={lease} since={since} />;
}
