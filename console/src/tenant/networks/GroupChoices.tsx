// Chooses a lease's security groups from those of its project.
import { Checkbox, Group, type CheckboxGroupProps } from "@mantine/core";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { useSecurityGroups } from "../queries";

export function GroupChoices({
  project,
  ...input
}: { project: string } & Omit<CheckboxGroupProps, "children">) {
  return (
    <Loaded query={useSecurityGroups()} rows={1}>
      {(all) => {
        const groups = all.filter((group) => group.project === project);
        return (
          <Checkbox.Group
            label="Security groups"
            description={
              <>
                Nothing comes in on its private network or public address unless one allows it.{" "}
                {groups.length === 0 && (
                  <>
                    This project has none; make one under{" "}
                    <TextLink inline href="/networks">
                      Networks
                    </TextLink>
                    .
                  </>
                )}
              </>
            }
            {...input}
          >
            <Group my={groups.length > 0 ? 6 : 0} style={{ rowGap: 8 }}>
              {groups.map(({ name }) => (
                <Checkbox key={name} value={name} label={name} />
              ))}
            </Group>
          </Checkbox.Group>
        );
      }}
    </Loaded>
  );
}
