// The project and the region that something new goes in. Each is asked only if there is a choice.
import { NativeSelect } from "@mantine/core";
import type { ApiForm } from "../../forms/useApiForm";
import { useProjects } from "../../members/projects";
import { useAvailability } from "../queries";
import { useMayRunIn } from "./access";

/** Empty stands for the first choice, which may not be known yet when a form opens. */
export const ANY_PLACE = { project: "", region: "" };

export function usePlaces() {
  const mayRunIn = useMayRunIn();
  const projects = useProjects()
    .options.filter(({ value }) => mayRunIn(value))
    .sort((a, b) => Number(b.label === "default") - Number(a.label === "default"));
  const regions = [...new Set(useAvailability().data?.items.map(({ region }) => region))].sort();
  return {
    projects,
    regions,
    projectOf: ({ project }: { project: string }) => project || projects[0]?.value,
    regionOf: ({ region }: { region: string }) => region || regions[0],
  };
}

export function ProjectField<Values extends { project: string }>(props: {
  form: ApiForm<Values>;
  onChange?: (project: string) => void;
}) {
  const { form, onChange } = props;
  const { projects, projectOf } = usePlaces();
  if (projects.length < 2) return null;
  return (
    <NativeSelect
      label="Project"
      data={projects}
      {...form.getInputProps("project")}
      {...(onChange && { onChange: ({ target }) => onChange(target.value) })}
      value={projectOf(form.values)}
    />
  );
}

export function PlaceFields<Values extends typeof ANY_PLACE>({ form }: { form: ApiForm<Values> }) {
  const { regions, regionOf } = usePlaces();
  return (
    <>
      <ProjectField form={form} />
      {regions.length > 1 && (
        <NativeSelect
          label="Region"
          description="Only leases in this region can have it."
          data={regions}
          {...form.getInputProps("region")}
          value={regionOf(form.values)}
        />
      )}
    </>
  );
}
