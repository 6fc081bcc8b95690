// The ranges from which customers' public addresses come.
import { TextInput } from "@mantine/core";
import { Globe, Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { actionsColumn } from "../../display/owned";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { formatNumber } from "../../format/quantity";
import { FormButton } from "../../forms/FormButton";
import { DeleteButton } from "../../forms/rowButtons";
import { orNull } from "../../forms/rules";
import { required } from "../../forms/useApiForm";

type Pool = Operator<"AddressPool">;

/** One address is written with no prefix length. */
function sizeOf(range: string): number {
  return 2 ** (32 - Number(range.split("/")[1] ?? 32));
}

function AddPool() {
  return (
    <FormButton
      label="Add pool"
      title="Add an address pool"
      submitLabel="Add pool"
      leftSection={<Plus size={16} />}
      done={() => "Pool added."}
      form={{
        initialValues: { range: "", region: "" },
        validate: { range: required("Enter a range.") },
        submit: ({ range, region }) =>
          call(
            operatorApi.POST("/operator/v1/address-pools", {
              body: { range: range.trim(), region: orNull(region) },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <TextInput
            data-autofocus
            label="Range"
            placeholder="203.0.113.16/28"
            description="IPv4, up to a /16. Every address in it is handed out, so leave out your routers’."
            autoComplete="off"
            {...form.getInputProps("range")}
          />
          <TextInput
            label="Region"
            description="It may be left empty if the cloud has only one."
            {...form.getInputProps("region")}
          />
        </>
      )}
    </FormButton>
  );
}

function RemovePool({ pool: { id, range } }: { pool: Pool }) {
  return (
    <DeleteButton
      verb="Remove"
      name={range}
      done="Pool removed."
      action={() =>
        call(operatorApi.DELETE("/operator/v1/address-pools/{id}", { params: { path: { id } } }))
      }
    >
      No more addresses come from it. It can be removed only while no customer holds one.
    </DeleteButton>
  );
}

export function AddressPools() {
  const mayChange = useCan()("administer_cloud");
  return (
    <Panel
      flush
      title="Address pools"
      description={
        <>
          An address’s price is with the{" "}
          <TextLink inline href="/storage?tab=prices">
            prices of storage
          </TextLink>
          .
        </>
      }
      actions={mayChange && <AddPool />}
    >
      <PagedTable<Pool>
        label="Address pools"
        queryKey={["address-pools"]}
        load={(query) => call(operatorApi.GET("/operator/v1/address-pools", { params: { query } }))}
        rowKey={({ id }) => id}
        empty={{
          icon: Globe,
          title: "No address pools",
          text: "Until there is one, no customer can have a public address.",
        }}
        columns={[
          { header: "Range", cell: ({ range }) => <Mono>{range}</Mono> },
          { header: "Region", cell: ({ region }) => region },
          {
            header: "In use",
            kind: "number",
            cell: ({ used, range }) => `${formatNumber(used)} of ${formatNumber(sizeOf(range))}`,
          },
          actionsColumn(mayChange && ((pool: Pool) => <RemovePool pool={pool} />)),
        ]}
      />
    </Panel>
  );
}
