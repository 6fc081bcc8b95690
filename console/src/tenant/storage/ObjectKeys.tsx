// The keys that open a project's buckets.
import { Text } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { CopyBlock, Mono } from "../../display/Copy";
import { TwoLines } from "../../display/DataTable";
import { actionsColumn, OWNED_REFRESH_MS } from "../../display/owned";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { ShownOnce } from "../../display/ShownOnce";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { DeleteButton } from "../../forms/rowButtons";
import { useApiForm } from "../../forms/useApiForm";
import { useOwnerColumn } from "../../members/owners";
import { named, NameField } from "../NameField";
import { useMayRunIn } from "../organisation/access";
import { ProjectField, usePlaces } from "../organisation/place";

type ObjectKey = Tenant<"ObjectKey">;

function NewKey({ close }: { close: () => void }) {
  const { projectOf } = usePlaces();
  const [made, setMade] = useState<ObjectKey>();
  const form = useApiForm({
    initialValues: { name: "", project: "" },
    validate: { name: named },
    submit: (draft) =>
      call(
        tenantApi.POST("/v1/object-keys", {
          body: { name: draft.name.trim(), project: projectOf(draft) },
        }),
      ),
    onDone: (key) => setMade(key),
  });
  if (made?.secret_key) {
    return (
      <ShownOnce secret={made.secret_key} what="secret key" close={close}>
        <Text>It goes with this access key and this endpoint.</Text>
        <CopyBlock what="access key" value={made.access_key} />
        <CopyBlock what="endpoint" value={made.endpoint} />
      </ShownOnce>
    );
  }
  return (
    <Form form={form} submitLabel="Create key" onCancel={close}>
      <NameField placeholder="loader" {...form.getInputProps("name")} />
      <ProjectField form={form} />
    </Form>
  );
}

function Revoke({ objectKey: { id, name, project, state } }: { objectKey: ObjectKey }) {
  if (!useMayRunIn()(project) || state === "deleting") return null;
  return (
    <DeleteButton
      verb="Revoke"
      name={name}
      done="The key is being revoked."
      action={() => call(tenantApi.DELETE("/v1/object-keys/{id}", { params: { path: { id } } }))}
    >
      Whatever uses this key loses its buckets. The objects stay.
    </DeleteButton>
  );
}

export function ObjectKeys() {
  const mayChange = useCan()("run_leases");
  return (
    <Panel
      flush
      title="Object keys"
      description="A key opens all the buckets of its project."
      actions={
        mayChange && (
          <DialogButton
            variant="default"
            leftSection={<Plus size={16} />}
            label="New key"
            title="New object key"
            dialogSize="lg"
          >
            {(close) => <NewKey close={close} />}
          </DialogButton>
        )
      }
    >
      <PagedTable<ObjectKey>
        label="Object keys"
        queryKey={["object-keys"]}
        load={(query) => call(tenantApi.GET("/v1/object-keys", { params: { query } }))}
        refreshMs={OWNED_REFRESH_MS}
        rowKey={({ id }) => id}
        empty={{ icon: KeyRound, title: "No object keys" }}
        columns={[
          { header: "Key", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
          { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
          useOwnerColumn(),
          { header: "Access key", cell: ({ access_key }) => <Mono>{access_key}</Mono> },
          { header: "Endpoint", cell: ({ endpoint }) => <Mono>{endpoint}</Mono> },
          actionsColumn(mayChange && ((key: ObjectKey) => <Revoke objectKey={key} />)),
        ]}
      />
    </Panel>
  );
}
