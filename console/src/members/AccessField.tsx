// Chooses a role, and for tenants a role in each project on top of it.
import { NativeSelect, Radio, SimpleGrid, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useSession } from "../accounts/session";
import { isOperatorConsole } from "../api/clients";
import { humanise } from "../format/quantity";
import { useProjects } from "./projects";
import { STAFF_ROLES, TENANT_ROLES, type Access, type Role } from "./roles";

interface Props {
  value?: Access;
  onChange: (access: Access) => void;
  error?: ReactNode;
  "data-path"?: string;
}

function covers(role: Role | null): boolean {
  return isOperatorConsole || role === "owner" || role === "admin" || role === "member";
}

export function AccessField({
  value = { role: null, projects: {} },
  onChange,
  error,
  ...rest
}: Props) {
  const isOwner = useSession().access.role === "owner";
  const { projects } = useProjects();
  const roles = isOperatorConsole ? STAFF_ROLES : TENANT_ROLES;

  function setRole(chosen: string) {
    const role = chosen === "none" ? null : (chosen as Role);
    onChange({ role, projects: covers(role) ? {} : value.projects });
  }

  function setProjectRole(project: string, role: string) {
    const entries = Object.entries({ ...value.projects, [project]: role }).filter(
      ([, role]) => role,
    );
    onChange({ ...value, projects: Object.fromEntries(entries) as Access["projects"] });
  }

  return (
    <Stack data-path={rest["data-path"]}>
      <Radio.Group label="Role" value={value.role ?? "none"} onChange={setRole} error={error}>
        <Stack gap="xs" mt={4}>
          {roles
            .filter(({ role }) => role !== "owner" || isOwner)
            .map(({ role, description }) => (
              <Radio key={role} value={role} label={humanise(role)} description={description} />
            ))}
          {!isOperatorConsole && (
            <Radio
              value="none"
              label="Chosen projects only"
              description="Nothing but what you give below."
            />
          )}
        </Stack>
      </Radio.Group>
      {!covers(value.role) && (
        <div role="group" aria-label="Roles in projects">
          <Text fw={500} mb={4}>
            Roles in projects
          </Text>
          <SimpleGrid cols={2} spacing="xs">
            {projects.map(({ id, name }) => (
              <NativeSelect
                key={id}
                size="xs"
                label={name}
                value={value.projects[id] ?? ""}
                onChange={(event) => setProjectRole(id, event.currentTarget.value)}
                data={[
                  { value: "", label: "None" },
                  { value: "viewer", label: "Viewer" },
                  { value: "member", label: "Member" },
                ]}
              />
            ))}
          </SimpleGrid>
        </div>
      )}
    </Stack>
  );
}

export function checkAccess({ role, projects }: Access): string | null {
  return role || Object.keys(projects).length > 0 ? null : "Give a role in at least one project.";
}

export function AccessSummary({ access }: { access: Access }) {
  const { nameOf } = useProjects();
  return (
    <>
      {access.role && <div>{humanise(access.role)}</div>}
      {Object.entries(access.projects).map(([project, role]) => (
        <div key={project}>
          {humanise(role)} in {nameOf(project)}
        </div>
      ))}
    </>
  );
}
