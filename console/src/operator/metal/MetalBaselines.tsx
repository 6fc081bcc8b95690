// The firmware and BIOS settings that each model of server is held to.
import { ListChecks } from "lucide-react";
import { useCan } from "../../accounts/session";
import { DataTable } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { DeleteButton } from "../../forms/rowButtons";
import { setBaseline, useMetalBaselines, type Baseline } from "./baseline";
import { NamedValues } from "./NamedValues";

function removal({ model }: Baseline) {
  return (
    <DeleteButton
      verb="Remove"
      name={`the baseline of ${model}`}
      done="The baseline was removed."
      action={() => setBaseline({ model, firmware: {}, bios: {} })}
    >
      Each server of this model is then held to what it had at enrolment.
    </DeleteButton>
  );
}

export function MetalBaselines() {
  const mayChange = useCan()("administer_cloud");
  return (
    <Panel flush>
      <Loaded query={useMetalBaselines()}>
        {(rows) => (
          <DataTable
            label="Baselines"
            rows={rows}
            rowKey={({ model }) => model}
            columns={[
              { header: "Model", cell: ({ model }) => model },
              {
                header: "Firmware",
                cell: ({ firmware }) => <NamedValues values={firmware} noun="version" />,
              },
              { header: "BIOS", cell: ({ bios }) => <NamedValues values={bios} noun="setting" /> },
              actionsColumn(mayChange && removal),
            ]}
            empty={{
              icon: ListChecks,
              title: "No baselines",
              text: "Each server is held to what it had at enrolment. Set a model’s baseline from the page of a server that is as it should be.",
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}
