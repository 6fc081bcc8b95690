// Lists, makes and revokes API keys, whoever they belong to.
import { NativeSelect, TextInput } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import type { Paged, Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { ShownOnce } from "../display/ShownOnce";
import { When } from "../display/When";
import { humanise } from "../format/quantity";
import { ConfirmButton } from "../forms/ConfirmButton";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { Fold } from "../forms/Fold";
import { Form } from "../forms/Form";
import { required, useApiForm } from "../forms/useApiForm";
import { LimitFields } from "../inference/LimitFields";
import { LimitList } from "../inference/LimitList";
import { LIMIT_RULES, limitsOf, typedLimits, type Limits } from "../inference/limits";
import { useProjects } from "../members/projects";
import type { Role, RoleChoice } from "../members/roles";
import { ChangeLimits } from "./ChangeLimits";

type ApiKey = Tenant<"ApiKey">;

/** The routes for one owner's keys. */
export interface Keyring {
  id: string;
  roles: RoleChoice[];
  /** Only tenants' keys can call models, so only they have limits on that. */
  callsModels: boolean;
  list: (query: { after?: string; limit: number }) => Promise<Paged<ApiKey>>;
  create: (body: {
    name: string;
    role: Role;
    expires_in: string;
    project?: string;
    token_limits?: Limits;
  }) => Promise<ApiKey>;
  revoke: (id: string) => Promise<unknown>;
  setLimits?: (id: string, limits: Limits) => Promise<unknown>;
}

const LIFETIMES = [
  { value: "1d", label: "1 day" },
  { value: "30d", label: "30 days" },
  { value: "90d", label: "90 days" },
  { value: "365d", label: "1 year" },
  { value: "730d", label: "2 years" },
];

function NewKey({ keyring, close }: { keyring: Keyring; close: () => void }) {
  const { options } = useProjects();
  const [secret, setSecret] = useState<string | null>(null);
  const inProjects = ({ role }: RoleChoice) => role === "member" || role === "viewer";
  const usual: Role = keyring.roles.some(inProjects) ? "member" : "admin";
  const form = useApiForm({
    initialValues: {
      name: "",
      role: usual as Role,
      project: "",
      expires_in: "90d",
      limits: typedLimits(),
    },
    validate: { name: required("Name the key after what will use it."), limits: LIMIT_RULES },
    fieldFor: { token_limits: "limits" },
    submit: ({ project, limits, ...key }) =>
      keyring.create({
        ...key,
        project: (mayConfine(key.role) && project) || undefined,
        token_limits: keyring.callsModels ? limitsOf(limits) : undefined,
      }),
    onDone: (key) => setSecret(key.secret),
  });

  function mayConfine(role: Role) {
    return (
      options.length > 0 &&
      keyring.roles.some((choice) => choice.role === role && inProjects(choice))
    );
  }

  if (secret) return <ShownOnce secret={secret} what="key" close={close} />;
  const roles = keyring.roles.filter(({ role }) => role !== "owner");
  return (
    <Form form={form} submitLabel="Create key" onCancel={close}>
      <TextInput data-autofocus label="Name" placeholder="ci" {...form.getInputProps("name")} />
      <NativeSelect
        label="Role"
        description={roles.find(({ role }) => role === form.values.role)?.description}
        data={roles.map(({ role }) => ({ value: role, label: humanise(role) }))}
        {...form.getInputProps("role")}
      />
      {mayConfine(form.values.role) && (
        <NativeSelect
          label="Project"
          data={[{ value: "", label: "All projects" }, ...options]}
          {...form.getInputProps("project")}
        />
      )}
      <NativeSelect label="Expires after" data={LIFETIMES} {...form.getInputProps("expires_in")} />
      {keyring.callsModels && (
        <Fold title="Inference limits" hint="None unless given">
          <LimitFields form={form} />
        </Fold>
      )}
    </Form>
  );
}

export function NewKeyButton({ keyring }: { keyring: Keyring }) {
  return (
    <DialogButton label="New API key" title="New API key" leftSection={<Plus size={16} />}>
      {(close) => <NewKey keyring={keyring} close={close} />}
    </DialogButton>
  );
}

export function KeyTable({ keyring }: { keyring: Keyring }) {
  const { nameOf } = useProjects();
  const { setLimits } = keyring;
  const accessOf = ({ user, role, project }: ApiKey) =>
    user ? "Its person’s own" : humanise(role) + (project ? ` in ${nameOf(project)}` : "");
  return (
    <PagedTable
      label="API keys"
      queryKey={["api-keys", keyring.id]}
      load={keyring.list}
      rowKey={({ id }) => id}
      empty={{
        icon: KeyRound,
        title: "No API keys",
        text: "A key lets a script or the command line use the API.",
      }}
      columns={[
        {
          header: "Name",
          cell: ({ name, user }) => <TwoLines under={user && "From sublet login"}>{name}</TwoLines>,
        },
        { header: "Key", cell: ({ hint }) => <Mono>{`…${hint}`}</Mono> },
        { header: "Role", cell: accessOf },
        keyring.callsModels && {
          header: "Inference limits",
          cell: ({ token_limits }) => <LimitList limits={token_limits} />,
        },
        { header: "Created", cell: ({ created_at }) => <When time={created_at} /> },
        { header: "Expires", cell: ({ expires_at }) => <When time={expires_at} /> },
        {
          header: "Actions",
          kind: "actions",
          cell: ({ id, name, token_limits }) => (
            <>
              {setLimits && (
                <ChangeLimits
                  name={name}
                  limits={token_limits}
                  save={(limits) => setLimits(id, limits)}
                />
              )}
              <ConfirmButton
                {...ROW_BUTTON}
                danger
                label="Revoke"
                title={`Revoke ${name}?`}
                done="Key revoked."
                action={() => keyring.revoke(id)}
              >
                Whatever uses this key stops working at once.
              </ConfirmButton>
            </>
          ),
        },
      ]}
    />
  );
}
