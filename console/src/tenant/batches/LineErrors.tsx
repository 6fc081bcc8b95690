// What is wrong with a batch's file, line by line.
import type { Tenant } from "../../api/clients";
import { sentence } from "../../api/problem";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";

export function LineErrors({ errors }: { errors: Tenant<"LineError">[] }) {
  return (
    <Panel
      flush
      title="The file was refused"
      description="Nothing was run or charged. Correct these lines, and start a new batch."
    >
      <DataTable
        label="Errors in the file"
        rows={errors.map((error, index) => ({ ...error, index }))}
        rowsAtATime={25}
        rowKey={({ index }) => index}
        empty={{ title: "No errors" }}
        columns={[
          {
            header: "Where",
            cell: ({ line }) => <TwoLines>{line ? `Line\u00a0${line}` : "The file"}</TwoLines>,
          },
          { header: "Problem", cell: ({ message }) => sentence(message) },
        ]}
      />
    </Panel>
  );
}
