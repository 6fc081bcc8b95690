// Loading prices, costs and inventories from a spreadsheet.
import { Button } from "@mantine/core";
import { Download } from "lucide-react";
import { saveFile } from "../../api/download";
import { Mono } from "../../display/Copy";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { FORMATS, type ImportKind } from "./kinds";
import { Upload } from "./Upload";

function FileColumns({ kind }: { kind: ImportKind }) {
  const { effect, columns, example } = FORMATS[kind];
  return (
    <Panel
      flush
      title="Columns"
      description={`${effect} The columns can be in any order.`}
      actions={
        <Button
          variant="default"
          leftSection={<Download size={16} />}
          onClick={() => saveFile(`${kind}.csv`, `${example.join("\r\n")}\r\n`)}
        >
          Download an example
        </Button>
      }
    >
      <DataTable
        label="Columns"
        rows={columns}
        rowKey={({ name }) => name}
        empty={{ title: "No columns" }}
        columns={[
          { header: "Column", cell: ({ name }) => <Mono>{name}</Mono> },
          { header: "Needed", cell: ({ isNeeded }) => (isNeeded ? "Yes" : "No") },
          { header: "Holds", cell: ({ meaning }) => meaning },
        ]}
      />
    </Panel>
  );
}

function section(kind: ImportKind) {
  const content = (
    <>
      <Upload kind={kind} />
      <FileColumns kind={kind} />
    </>
  );
  return { id: kind, label: FORMATS[kind].title, content };
}

export default function ImportsPage() {
  return (
    <Page title="Imports" description="Load prices, costs and inventories from a spreadsheet.">
      <Sections sections={[section("prices"), section("costs"), section("inventory")]} />
    </Page>
  );
}
