// One customer.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Ban, Box, Clock, LifeBuoy } from "lucide-react";
import { useParams } from "wouter";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { CreditNoteTable } from "../../billing/CreditNoteTable";
import { InvoiceTable } from "../../billing/InvoiceTable";
import { Mono } from "../../display/Copy";
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { TextLink } from "../../display/TextLink";
import { formatDate } from "../../format/time";
import { LeaseTable } from "../../leases/LeaseTable";
import { TicketTable } from "../../support/TicketTable";
import { Allowed } from "../controls/Allowed";
import { LoadedPage } from "../controls/LoadedPage";
import { IssueInvoice } from "../invoices/IssueInvoice";
import { Account } from "./Account";
import { Billing } from "./Billing";
import { AddCredit, Balance } from "./Credit";
import type { Customer } from "./customer";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { Order } from "./Order";
import { StandingActions, StandingBadge } from "./Standing";
import { Usage } from "./Usage";

function CustomerSections({ customer, customer: { id: org } }: { customer: Customer }) {
  const isAdmin = useCan()("administer_cloud");
  return (
    <Sections
      sections={[
        { id: "account", label: "Account", content: <Account customer={customer} /> },
        { id: "billing", label: "Billing", content: <Billing customer={customer} /> },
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
            <>
              <Panel flush title="Invoices" actions={<IssueInvoice org={org} />}>
                <InvoiceTable org={org} />
              </Panel>
              <Panel flush title="Credit notes">
                <CreditNoteTable org={org} />
              </Panel>
            </>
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
        isAdmin && { id: "keys", label: "API keys", content: <Keys customer={customer} /> },
      ]}
    />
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
          <Order customer={customer} />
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
          <CustomerSections customer={customer} />
        </>
      )}
    </LoadedPage>
  );
}
