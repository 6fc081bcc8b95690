// Makes a security group, or changes the rules of one.
import { NativeSelect, Text, TextInput } from "@mantine/core";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Form } from "../../forms/Form";
import { RowList } from "../../forms/RowList";
import { announce } from "../../forms/useAction";
import { useApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { named, NameField } from "../NameField";
import { ProjectField, usePlaces } from "../organisation/place";
import { useSecurityGroups } from "../queries";
import {
  draftOf,
  hasPorts,
  MOST_RULES,
  PROTOCOL_NAMES,
  RULE_CHECKS,
  ruleOf,
  SOURCES,
  type Protocol,
  type RuleDraft,
} from "./rules";

export type SecurityGroup = Tenant<"SecurityGroup">;

const PROTOCOLS = Object.entries(PROTOCOL_NAMES).map(([value, label]) => ({ value, label }));

// It starts from the narrowest source, so that nothing is opened to the internet by oversight.
const NEW_RULE: RuleDraft = { protocol: "tcp", ports: "", source: SOURCES.own, range: "" };

const RANGE_FIELDS = Object.fromEntries(
  Array.from({ length: MOST_RULES }, (_, index) => [
    `rules[${index}].from`,
    `rules.${index}.range`,
  ]),
);

function checkOf(field: keyof typeof RULE_CHECKS) {
  return (text: string, { rules }: { rules: RuleDraft[] }, path: string) => {
    const rule = rules[Number(path.split(".")[1])];
    return rule && RULE_CHECKS[field](text, rule);
  };
}

export function GroupForm({ group, close }: { group?: SecurityGroup; close: () => void }) {
  const { projectOf } = usePlaces();
  const groups = useSecurityGroups().data ?? [];
  const form = useApiForm({
    initialValues: {
      name: group?.name ?? "",
      project: group?.project ?? "",
      rules: group?.rules.map((rule) => draftOf(rule, group.name)) ?? [],
    },
    validate: { name: named, rules: { ports: checkOf("ports"), range: checkOf("range") } },
    fieldFor: RANGE_FIELDS,
    submit(draft) {
      const name = draft.name.trim();
      const rules = draft.rules.map((rule) => ruleOf(rule, name));
      return call(
        group
          ? tenantApi.PUT("/v1/security-groups/{id}/rules", {
              params: { path: { id: group.id } },
              body: { rules },
            })
          : tenantApi.POST("/v1/security-groups", {
              body: { name, rules, project: projectOf(draft) },
            }),
      );
    },
    onDone() {
      announce(group ? "Rules saved." : "Security group created.");
      close();
    },
  });

  const { rules } = form.values;
  const sources = [
    { value: SOURCES.own, label: "Leases with this group" },
    ...groups
      .filter(({ id, project }) => id !== group?.id && project === projectOf(form.values))
      .map(({ name }) => ({ value: name, label: `Leases with ${name}` })),
    { value: SOURCES.range, label: "Certain addresses" },
    { value: SOURCES.anyone, label: "Anyone" },
  ];
  // Another project has other groups.
  function moveTo(project: string) {
    const kept = ({ source }: RuleDraft) => Object.values(SOURCES).includes(source);
    form.setValues({
      project,
      rules: rules.map((rule) => (kept(rule) ? rule : { ...rule, source: SOURCES.own })),
    });
  }

  return (
    <Form form={form} submitLabel={group ? "Save" : "Create group"} onCancel={close}>
      {!group && (
        <>
          <NameField placeholder="workers" {...form.getInputProps("name")} />
          <ProjectField form={form} onChange={moveTo} />
        </>
      )}
      <Text c="dimmed">
        Each rule lets something in, and all else is kept out. “Leases with” a group means those on
        the same private network.{group && " A change reaches running pods too."}
      </Text>
      <RowList
        form={form}
        path="rules"
        noun="rule"
        rows={rules}
        onChange={(rules) => form.setValues({ rules })}
        next={rules.length < MOST_RULES ? NEW_RULE : undefined}
      >
        {(rule, change, index) => (
          <>
            <NativeSelect
              label="Protocol"
              flex="0 1 8.5rem"
              data={PROTOCOLS}
              value={rule.protocol}
              onChange={({ target }) => change({ protocol: target.value as Protocol })}
            />
            {hasPorts(rule) && (
              <TextInput
                label="Ports"
                flex="0 1 7rem"
                placeholder="All"
                {...VERBATIM}
                {...form.getInputProps(`rules.${index}.ports`)}
              />
            )}
            <NativeSelect
              label="From"
              flex="2 1 12rem"
              data={sources}
              {...form.getInputProps(`rules.${index}.source`)}
            />
            {rule.source === SOURCES.range && (
              <TextInput
                label="Addresses"
                flex="2 1 9rem"
                placeholder="198.51.100.0/24"
                {...VERBATIM}
                {...form.getInputProps(`rules.${index}.range`)}
              />
            )}
          </>
        )}
      </RowList>
    </Form>
  );
}
