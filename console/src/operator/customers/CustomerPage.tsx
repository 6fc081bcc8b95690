// One customer.
import { Alert, Stack, Tabs } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Ban, Box, Clock, LifeBuoy } from "lucide-react";
import { useParams } from "wouter";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { InvoiceTable } from "../../billing/InvoiceTable";
import { Mono } from "../../display/Copy";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { formatDate } from "../../format/time";
import { LeaseTable } from "../../leases/LeaseTable";
import { TicketTable } from "../../support/TicketTable";
import { Allowed } from "../controls/Allowed";
import { useFilters } from "../controls/filters";
import { LoadedPage } from "../controls/LoadedPage";
import { IssueInvoice } from "../invoices/IssueInvoice";
import { Account } from "./Account";
import { AddCredit, Balance } from "./Credit";
import type { Customer } from "./customer";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { StandingActions, StandingBadge } from "./Standing";
import { Usage } from "./Usage";

function Sections({ customer, customer: { id: org } }: { customer: Customer }) {
  const [{ tab }, setFilters] = useFilters({ tab: "account" });
  const isAdmin = useCan()("administer_cloud");
  const sections = [
    { id: "account", label: "Account", content: <Account customer={customer} /> },
    {
      id: "leases",
      label: "Leases",
      content: (
        <Panel flush>
          <LeaseTable filter={{ org }} empty={{ icon: Box, title: "No leases yet" }} />
        </Panel>
      ),
    },
    { id: "usage", label: "Usage", content: <Usage customer={customer} /> },
    {
      id: "invoices",
      label: "Invoices",
      content: (
        <Panel flush title="Invoices" actions={<IssueInvoice org={org} />}>
          <InvoiceTable org={org} />
        </Panel>
      ),
    },
    {
      id: "tickets",
      label: "Tickets",
      content: (
        <Panel flush>
          <TicketTable filter={{ org }} empty={{ icon: LifeBuoy, title: "No tickets yet" }} />
        </Panel>
      ),
    },
    { id: "members", label: "Members", content: <Members customer={customer} /> },
    ...(isAdmin ? [{ id: "keys", label: "API keys", content: <Keys customer={customer} /> }] : []),
  ];
  return (
    // A closed tab reads nothing, since each read by staff is an entry in the audit log.
    <Tabs
      keepMounted={false}
      activateTabWithKeyboard={false}
      value={sections.some(({ id }) => id === tab) ? tab : "account"}
      onChange={(tab) => tab && setFilters({ tab })}
    >
      <Tabs.List mb="lg">
        {sections.map(({ id, label }) => (
          <Tabs.Tab key={id} value={id}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {sections.map(({ id, content }) => (
        <Tabs.Panel key={id} value={id}>
          <Stack gap="lg">{content}</Stack>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

function heading(customer: Customer) {
  return {
    title: customer.name,
    badges: <StandingBadge customer={customer} />,
    description: (
      <>
        Joined {formatDate(customer.created_at)} · <Mono>{customer.id}</Mono>
        <Allowed to="administer_cloud">
          {" · "}
          <TextLink inline href={`/audit?org=${customer.id}`}>
            Their audit log
          </TextLink>
        </Allowed>
      </>
    ),
    actions: (
      <>
        <Allowed to="manage_money">
          <AddCredit customer={customer} />
        </Allowed>
        <StandingActions customer={customer} />
      </>
    ),
  };
}

export default function CustomerPage() {
  const { id: org } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["customer", org],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/organisations/{org}", { params: { path: { org } } })),
  });
  return (
    <LoadedPage
      query={query}
      title="Customer"
      back={{ href: "/customers", label: "Customers" }}
      heading={heading}
    >
      {(customer) => (
        <>
          {customer.standing === "pending" && (
            <Alert role="status" color="yellow" icon={<Clock size={18} />}>
              They have signed up, and cannot order until you approve them. Members shows who they
              are.
            </Alert>
          )}
          {customer.standing === "suspended" && (
            <Alert
              role="status"
              color="red"
              icon={<Ban size={18} />}
              title="Their pods are stopped, and their data is kept"
            >
              {customer.suspension_reason}
            </Alert>
          )}
          <Balance customer={customer} />
          <Sections customer={customer} />
        </>
      )}
    </LoadedPage>
  );
}
