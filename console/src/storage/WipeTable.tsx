// The receipts for what has been wiped.
import { Stack, Text } from "@mantine/core";
import { Eraser } from "lucide-react";
import { call, sharedApi } from "../api/clients";
import { StateBadge } from "../display/badges";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { actionsColumn, OWNED_REFRESH_MS } from "../display/owned";
import { PagedTable } from "../display/PagedTable";
import { When } from "../display/When";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { useOwnerColumn } from "../members/owners";
import { describeWipe, Erasures, type Receipt } from "./WipeReceipt";

function Details({ receipt }: { receipt: Receipt }) {
  return (
    <DialogButton
      {...ROW_BUTTON}
      label="Receipt"
      aria-label={`Receipt for ${receipt.name}`}
      title={`The wipe of ${receipt.name}`}
      dialogSize="xl"
    >
      {() => (
        <Stack gap="sm">
          <Text>{describeWipe(receipt)}</Text>
          <Erasures receipt={receipt} />
        </Stack>
      )}
    </DialogButton>
  );
}

export function WipeTable({ org, result }: { org?: string; result?: Receipt["result"] }) {
  const label = result === "failed" ? "Failed wipes" : "Wipe receipts";
  return (
    <PagedTable<Receipt>
      label={label}
      queryKey={["wipe-receipts", { org, result }]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/wipe-receipts", {
            params: { query: { ...page, org, result, newest_first: true } },
          }),
        )
      }
      refreshMs={OWNED_REFRESH_MS}
      rowKey={({ subject }) => subject}
      empty={{
        icon: Eraser,
        title: `No ${label.toLowerCase()}`,
        text: !result && "Each lease, volume and bucket gets one when it is wiped.",
      }}
      columns={[
        {
          header: "Name",
          cell: ({ name, subject }) => <TwoLines under={<Mono>{subject}</Mono>}>{name}</TwoLines>,
        },
        useOwnerColumn(),
        { header: "Result", cell: (receipt) => <StateBadge state={receipt.result} /> },
        { header: "Recorded", cell: ({ at }) => <When time={at} /> },
        actionsColumn((receipt: Receipt) => <Details receipt={receipt} />),
      ]}
    />
  );
}
