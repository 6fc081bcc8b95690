// Switches organisation on a screen outside the shell, for someone who is in several.
import { NativeSelect } from "@mantine/core";
import { useAction } from "../forms/useAction";
import { switchOrganisation, useSession } from "./session";

export function OrganisationChoice() {
  const { organisation, organisations } = useSession();
  const change = useAction(switchOrganisation);
  if (organisations.length < 2) return null;
  return (
    <NativeSelect
      label="Organisation"
      value={organisation?.id}
      data={organisations.map(({ id, name }) => ({ value: id, label: name }))}
      onChange={(event) => change.run(event.currentTarget.value)}
    />
  );
}
