// Which of the pre-pulled templates' images a node has fetched.
import { Download } from "lucide-react";
import type { Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { useTemplates } from "../queries";

export function NodeImages({ node }: { node: Operator<"Node"> }) {
  const wanted = (useTemplates().data ?? [])
    .filter((template) => template.pre_pull)
    .map(({ image }) => image);
  const fetched = node.host.pre_pulled;
  return (
    <Panel title="Pre-pulled images" flush>
      <DataTable
        label="Pre-pulled images"
        rows={[...new Set([...wanted, ...fetched])]}
        rowKey={(image) => image}
        empty={{
          icon: Download,
          title: "No images are pre-pulled",
          text: (
            <>
              Turn it on for a{" "}
              <TextLink href="/templates" inline>
                template
              </TextLink>
              , and its pods start sooner.
            </>
          ),
        }}
        columns={[
          { header: "Image", cell: (image) => <Mono>{image}</Mono> },
          {
            header: "State",
            cell: (image) =>
              fetched.includes(image) ? (
                <StateBadge state="ready" label="Fetched" />
              ) : (
                <StateBadge state="waiting" label="Not fetched yet" />
              ),
          },
        ]}
      />
    </Panel>
  );
}
