// Changing a lease's security groups, and its volumes while it is stopped.
import { Text } from "@mantine/core";
import { call, tenantApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { isEnding, type Lease } from "../../leases/lease";
import { GroupChoices } from "../networks/GroupChoices";
import { useMayRunIn } from "../organisation/access";
import { MountFields } from "../storage/MountFields";
import { mountsOf } from "../storage/mounts";

const BUTTON = { variant: "default", size: "xs", submitLabel: "Save" } as const;

function ChangeGroups({ lease: { id, name, project, fittings } }: { lease: Lease }) {
  return (
    <FormButton
      {...BUTTON}
      label="Change groups"
      title={`Security groups of ${name}`}
      done={() => "Security groups saved."}
      form={{
        initialValues: { security_groups: fittings.security_groups },
        submit: (body) =>
          call(
            tenantApi.PUT("/v1/leases/{id}/security-groups", { params: { path: { id } }, body }),
          ),
      }}
    >
      {(form) => <GroupChoices project={project} {...form.getInputProps("security_groups")} />}
    </FormButton>
  );
}

function ChangeVolumes({ lease: { id, name, project, fittings } }: { lease: Lease }) {
  return (
    <FormButton
      {...BUTTON}
      label="Change volumes"
      title={`Volumes of ${name}`}
      dialogSize="xl"
      done={() => "Volumes saved."}
      form={{
        initialValues: {
          volumes: fittings.volumes.map(({ name, path, read_only }) => ({
            volume: name,
            path,
            read_only,
          })),
        },
        submit: ({ volumes }) =>
          call(
            tenantApi.PUT("/v1/leases/{id}/volumes", {
              params: { path: { id } },
              body: { volumes: mountsOf(volumes) },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <Text c="dimmed">
            It has these when it next starts. One that you take off keeps its files.
          </Text>
          <MountFields
            form={form}
            project={project}
            lease={id}
            mounts={form.values.volumes}
            onChange={(volumes) => form.setValues({ volumes })}
          />
        </>
      )}
    </FormButton>
  );
}

/** A change is made to all the members of a lease, so it is not offered on one's page. */
export function FittingsActions({ lease }: { lease: Lease }) {
  if (!useMayRunIn()(lease.project) || lease.member_of || isEnding(lease)) return null;
  return (
    <>
      {lease.state === "stopped" ? (
        <ChangeVolumes lease={lease} />
      ) : (
        <Text size="xs" c="dimmed">
          Its volumes can be changed only while it is stopped.
        </Text>
      )}
      <ChangeGroups lease={lease} />
    </>
  );
}
