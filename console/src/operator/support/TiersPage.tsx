// The support tiers, and what each promises.
import { Gauge } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { DataTable, TwoLines, type Column } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { DeleteButton } from "../../forms/rowButtons";
import { Page } from "../../shell/Page";
import { CLOCKS, describeHours, describeTarget, type Tier } from "../../support/tiers";
import { useTiers } from "../queries";
import { CLOCK_KINDS, TierForm } from "./TierForm";

const COLUMNS: Column<Tier>[] = [
  {
    header: "Tier",
    cell: ({ name, hours }) => <TwoLines under={describeHours(hours)}>{name}</TwoLines>,
  },
  ...CLOCK_KINDS.map((clock) => ({
    header: CLOCKS[clock],
    cell: (tier: Tier) => describeTarget(tier[clock]),
  })),
];

function Actions({ tier, tier: { id, name } }: { tier: Tier }) {
  return (
    <>
      <TierForm tier={tier} />
      <DeleteButton
        name={name}
        action={() =>
          call(operatorApi.DELETE("/operator/v1/support-tiers/{id}", { params: { path: { id } } }))
        }
      >
        It must have no customers. Tickets that were opened on it keep its targets.
      </DeleteButton>
    </>
  );
}

export default function TiersPage() {
  const tiers = useTiers();
  const mayChange = useCan()("administer_cloud");
  return (
    <Page
      title="Support tiers"
      description="What you promise. A ticket’s clocks run only in its tier’s covered hours."
      actions={mayChange && <TierForm />}
    >
      <Panel flush>
        <Loaded query={tiers}>
          {(rows) => (
            <DataTable
              label="Support tiers"
              rows={rows}
              rowKey={({ id }) => id}
              empty={{ icon: Gauge, title: "No support tiers" }}
              columns={[
                ...COLUMNS,
                mayChange && {
                  header: "Actions",
                  kind: "actions",
                  cell: (tier) => <Actions tier={tier} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
