// What a batch that has ended took in and gave out, with each file's hash.
import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { DownloadButton } from "../../display/DownloadButton";
import { Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatBytes, formatNumber, humanise } from "../../format/quantity";
import { ROW_BUTTON } from "../../forms/DialogButton";

function Files({ manifest }: { manifest: Tenant<"Manifest"> }) {
  const files = (["input", "output", "errors"] as const).flatMap((kind) => {
    const file = manifest[kind];
    return file ? [{ ...file, kind }] : [];
  });
  return (
    <DataTable
      label="Files"
      rows={files}
      rowKey={({ kind }) => kind}
      empty={{ title: "No files" }}
      columns={[
        { header: "File", cell: ({ kind }) => <TwoLines>{humanise(kind)}</TwoLines> },
        {
          header: "SHA-256",
          cell: ({ sha256 }) => (
            <div style={{ overflowWrap: "anywhere", minWidth: "9rem" }}>
              <Mono>{sha256}</Mono>
            </div>
          ),
        },
        { header: "Lines", kind: "number", cell: ({ lines }) => formatNumber(lines) },
        { header: "Size", kind: "number", cell: ({ bytes }) => formatBytes(bytes) },
        {
          header: "Actions",
          kind: "actions",
          cell: ({ id, kind }) => (
            <DownloadButton
              {...ROW_BUTTON}
              large
              aria-label={`Download ${kind}`}
              name={`${manifest.batch}_${kind}.jsonl`}
              path={`/openai/v1/files/${id}/content`}
            >
              Download
            </DownloadButton>
          ),
        },
      ]}
    />
  );
}

export function Manifest({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ["manifest", id],
    queryFn: () =>
      call(tenantApi.GET("/openai/v1/batches/{id}/manifest", { params: { path: { id } } })),
  });
  return (
    <Panel
      flush
      title="Manifest"
      actions={
        <DownloadButton
          size="xs"
          name={`${id}_manifest.json`}
          path={`/openai/v1/batches/${id}/manifest`}
        >
          Download manifest
        </DownloadButton>
      }
    >
      <Loaded query={query}>
        {(manifest) => (
          <>
            <Stack p="md">
              <Facts
                facts={{
                  Complete: manifest.complete
                    ? "Yes: each input line is in the output or in the errors."
                    : "No: it did not run to its end.",
                  "Model versions": manifest.model_versions.length > 0 && (
                    <Mono>{manifest.model_versions.join(", ")}</Mono>
                  ),
                }}
              />
            </Stack>
            <Files manifest={manifest} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
