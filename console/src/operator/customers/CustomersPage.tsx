// The list of customers, where sign-ups are approved.
import { NativeSelect } from "@mantine/core";
import { Building2, SearchX } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { formatNumber } from "../../format/quantity";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { SearchFilter, useFilters } from "../../forms/filters";
import { Page } from "../../shell/Page";
import { describeCap } from "../controls/quota";
import { CustomerLink } from "../links";
import { LIVE_MS, useTierName } from "../queries";
import { NewCustomer } from "./NewCustomer";
import { Approve, StandingBadge } from "./Standing";

const STANDINGS = [
  { value: "pending", label: "Awaiting approval" },
  { value: "active", label: "Active" },
  { value: "suspended", label: "Suspended" },
] as const;

export default function CustomersPage() {
  const { currency } = useStorefront();
  const tierName = useTierName();
  const mayApprove = useCan()("serve_customers");
  const [{ search, standing }, setFilters] = useFilters({ search: "", standing: "" });
  const filter = {
    search: search || undefined,
    standing: STANDINGS.find(({ value }) => value === standing)?.value,
  };
  return (
    <Page
      title="Customers"
      description="The organisations that buy from you."
      actions={<NewCustomer />}
    >
      <Panel
        flush
        filters={
          <>
            <SearchFilter
              label="Search customers"
              placeholder="Name or id"
              value={search}
              onChange={(search) => setFilters({ search })}
            />
            <NativeSelect
              aria-label="Standing"
              data={[{ value: "", label: "Any standing" }, ...STANDINGS]}
              value={standing}
              onChange={(event) => setFilters({ standing: event.target.value })}
            />
          </>
        }
      >
        <PagedTable
          label="Customers"
          queryKey={["customers", filter]}
          load={(page) =>
            call(
              operatorApi.GET("/operator/v1/organisations", {
                params: { query: { ...page, ...filter, newest_first: true } },
              }),
            )
          }
          refreshMs={3 * LIVE_MS}
          rowKey={({ id }) => id}
          empty={
            search || standing
              ? { icon: SearchX, title: "No customers match" }
              : {
                  icon: Building2,
                  title: "No customers yet",
                  text: "They appear here when they sign up on your storefront, or when you create them.",
                }
          }
          columns={[
            {
              header: "Customer",
              cell: ({ id, name }) => (
                <TwoLines>
                  <CustomerLink id={id} name={name} />
                </TwoLines>
              ),
            },
            { header: "Standing", cell: (customer) => <StandingBadge customer={customer} /> },
            { header: "Support tier", cell: ({ support_tier }) => tierName(support_tier) },
            { header: "GPU quota", kind: "number", cell: ({ quota }) => formatNumber(quota.gpus) },
            {
              header: "Spend cap",
              kind: "number",
              cell: ({ quota }) => describeCap(quota, currency),
            },
            {
              header: "Joined",
              kind: "number",
              cell: ({ created_at }) => <When time={created_at} />,
            },
            mayApprove && {
              header: "Actions",
              kind: "actions",
              cell: (customer) =>
                customer.standing === "pending" && <Approve {...ROW_BUTTON} customer={customer} />,
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
