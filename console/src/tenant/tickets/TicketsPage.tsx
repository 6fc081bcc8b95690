// The organisation's tickets, beside what its support tier promises.
import { Switch } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { LifeBuoy } from "lucide-react";
import { useSession } from "../../accounts/session";
import { Panel } from "../../display/Panel";
import { Page } from "../../shell/Page";
import { TicketTable } from "../../support/TicketTable";
import { useTiers } from "../queries";
import { NewTicketButton } from "./NewTicket";
import { TierTable } from "./TierTable";

export default function TicketsPage() {
  const { organisation } = useSession();
  const [unresolved, { toggle }] = useDisclosure(false);
  const tier = useTiers().data?.find(({ id }) => id === organisation?.support_tier);
  return (
    <Page
      title="Tickets"
      description="Ask the people who run this cloud."
      actions={<NewTicketButton />}
    >
      <Panel
        flush
        filters={<Switch label="Hide resolved" checked={unresolved} onChange={toggle} />}
      >
        <TicketTable
          filter={{ unresolved }}
          empty={{
            icon: LifeBuoy,
            title: unresolved ? "No unresolved tickets" : "No tickets yet",
            text: "Open one to ask a question, report a problem or have a quota raised.",
          }}
        />
      </Panel>
      {tier && (
        <Panel title="Your support tier" description="Its clocks run only in its hours." flush>
          <TierTable tiers={[tier]} />
        </Panel>
      )}
    </Page>
  );
}
