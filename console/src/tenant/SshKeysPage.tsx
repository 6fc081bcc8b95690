// The public keys that open the organisation's pods.
import { NativeSelect, TextInput } from "@mantine/core";
import { KeySquare, Plus } from "lucide-react";
import { useCan } from "../accounts/session";
import { call, tenantApi } from "../api/clients";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { Panel } from "../display/Panel";
import { TextLink } from "../display/TextLink";
import { When } from "../display/When";
import { ConfirmButton } from "../forms/ConfirmButton";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { Form } from "../forms/Form";
import { PublicKeyField, refusePrivateKey } from "../forms/PublicKeyField";
import { announce } from "../forms/useAction";
import { required, useApiForm } from "../forms/useApiForm";
import { useProjects } from "../members/projects";
import { Page } from "../shell/Page";
import { useMayRunIn } from "./organisation/access";

function NewKey({ close }: { close: () => void }) {
  const mayRunIn = useMayRunIn();
  const scopes = [{ value: "", label: "All projects" }, ...useProjects().options].filter(
    ({ value }) => mayRunIn(value),
  );
  const form = useApiForm({
    initialValues: { public_key: "", name: "", project: scopes[0]?.value ?? "" },
    validate: {
      public_key: (key) => required("Paste a public key.")(key) ?? refusePrivateKey(key),
    },
    submit: ({ public_key, name, project }) =>
      call(
        tenantApi.POST("/v1/ssh-keys", {
          body: { public_key, name: name.trim() || undefined, project: project || undefined },
        }),
      ),
    onDone() {
      announce("SSH key added.");
      close();
    },
  });
  return (
    <Form form={form} submitLabel="Add key" onCancel={close}>
      <PublicKeyField
        data-autofocus
        label="Public key"
        description="The contents of a file such as ~/.ssh/id_ed25519.pub."
        {...form.getInputProps("public_key")}
      />
      <TextInput
        label="Name"
        description="The key’s own comment unless given."
        {...form.getInputProps("name")}
      />
      <NativeSelect label="Opens pods in" data={scopes} {...form.getInputProps("project")} />
    </Form>
  );
}

export default function SshKeysPage() {
  const mayAdd = useCan()("run_leases");
  const mayRunIn = useMayRunIn();
  const { nameOf } = useProjects();
  return (
    <Page
      title="SSH keys"
      description="Adding or removing a key reaches running pods too."
      actions={
        mayAdd && (
          <DialogButton
            label="Add SSH key"
            title="Add an SSH key"
            dialogSize="lg"
            leftSection={<Plus size={16} />}
          >
            {(close) => <NewKey close={close} />}
          </DialogButton>
        )
      }
    >
      <Panel flush>
        <PagedTable
          label="SSH keys"
          queryKey={["ssh-keys"]}
          load={(query) => call(tenantApi.GET("/v1/ssh-keys", { params: { query } }))}
          rowKey={({ id }) => id}
          empty={{
            icon: KeySquare,
            title: "No SSH keys",
            text: "Add a public key to reach your pods with ssh, scp and your editor.",
          }}
          columns={[
            {
              header: "Key",
              cell: ({ name, fingerprint }) => (
                <TwoLines under={<Mono>{fingerprint}</Mono>}>{name}</TwoLines>
              ),
            },
            {
              header: "Opens",
              cell: ({ lease, project }) =>
                lease ? (
                  <TextLink href={`/leases/${lease}`}>One lease</TextLink>
                ) : project ? (
                  `Pods in ${nameOf(project)}`
                ) : (
                  "Every pod"
                ),
            },
            { header: "Added", cell: ({ created_at }) => <When time={created_at} /> },
            mayAdd && {
              header: "Actions",
              kind: "actions",
              cell: ({ id, name, project }) =>
                mayRunIn(project ?? "") && (
                  <ConfirmButton
                    {...ROW_BUTTON}
                    danger
                    label="Remove"
                    title={`Remove ${name}?`}
                    done="SSH key removed."
                    action={() =>
                      call(tenantApi.DELETE("/v1/ssh-keys/{id}", { params: { path: { id } } }))
                    }
                  >
                    It will no longer open your pods.
                  </ConfirmButton>
                ),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
