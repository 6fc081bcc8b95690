// Making and deleting private networks, and seeing who is on one.
import { TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Boxes, Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { DeleteButton } from "../../forms/rowButtons";
import { required } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { NetworkTable } from "../../networks/NetworkTable";
import { named, NameField } from "../NameField";
import { useMayRunIn } from "../organisation/access";
import { ANY_PLACE, PlaceFields, usePlaces } from "../organisation/place";

function NewNetwork() {
  const { projectOf, regionOf } = usePlaces();
  return (
    <FormButton
      variant="default"
      leftSection={<Plus size={16} />}
      label="New network"
      title="New private network"
      submitLabel="Create network"
      done={() => "Network created."}
      form={{
        initialValues: { name: "", range: "10.1.0.0/24", ...ANY_PLACE },
        validate: { name: named, range: required("Enter a range.") },
        submit: (draft) =>
          call(
            tenantApi.POST("/v1/networks", {
              body: {
                name: draft.name.trim(),
                range: draft.range.trim(),
                project: projectOf(draft),
                region: regionOf(draft),
              },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <NameField placeholder="cluster" {...form.getInputProps("name")} />
          <TextInput
            label="Range"
            description="A private IPv4 range from /16 to /28. Other networks may have the same."
            {...VERBATIM}
            {...form.getInputProps("range")}
          />
          <PlaceFields form={form} />
        </>
      )}
    </FormButton>
  );
}

function Members({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ["network-members", id],
    queryFn: () => call(tenantApi.GET("/v1/networks/{id}/members", { params: { path: { id } } })),
  });
  return (
    <Loaded query={query}>
      {({ items }) => (
        <DataTable
          label="Members"
          rows={items}
          rowsAtATime={50}
          rowKey={({ lease }) => lease}
          empty={{
            icon: Boxes,
            title: "No leases are on it",
            text: "Choose it when you launch one.",
          }}
          columns={[
            {
              header: "Lease",
              cell: ({ lease, name }) => <TextLink href={`/leases/${lease}`}>{name}</TextLink>,
            },
            { header: "Address", cell: ({ address }) => <Mono>{address}</Mono> },
            { header: "DNS name", cell: ({ dns_name }) => <Mono>{dns_name}</Mono> },
            {
              header: "Security groups",
              cell: ({ security_groups }) => security_groups.join(", ") || "None",
            },
          ]}
        />
      )}
    </Loaded>
  );
}

function Actions({ network: { id, name, project } }: { network: Tenant<"Network"> }) {
  return (
    <>
      <DialogButton
        {...ROW_BUTTON}
        label="Members"
        aria-label={`Members of ${name}`}
        title={`Leases on ${name}`}
        dialogSize="xl"
      >
        {() => <Members id={id} />}
      </DialogButton>
      {useMayRunIn()(project) && (
        <DeleteButton
          name={name}
          done="Network deleted."
          action={() => call(tenantApi.DELETE("/v1/networks/{id}", { params: { path: { id } } }))}
        >
          A network can be deleted only once its leases have ended.
        </DeleteButton>
      )}
    </>
  );
}

export function PrivateNetworks() {
  return (
    <Panel
      flush
      title="Private networks"
      description="A lease joins one when it is launched, and finds the others there by name."
      actions={useCan()("run_leases") && <NewNetwork />}
    >
      <NetworkTable actions={(network) => <Actions network={network} />} />
    </Panel>
  );
}
