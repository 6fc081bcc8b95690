// The organisation's projects, the GPUs and the money that each may use, and its own quotas.
import { NumberInput, Stack, TextInput, type NumberInputProps } from "@mantine/core";
import { FolderKanban, Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Columns, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { plural } from "../../format/quantity";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { announce } from "../../forms/useAction";
import { required, useApiForm } from "../../forms/useApiForm";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { BudgetUse, SetBudget, useBudgets } from "./Budget";
import { Quotas } from "./Quotas";

type Typed = number | string;

const quotaOf = (typed: Typed) => (typed === "" ? null : Number(typed));

function QuotaField(props: NumberInputProps) {
  return (
    <NumberInput
      label="GPU quota"
      description="The most GPUs that it may hold at once. Leave it empty for the organisation’s."
      allowDecimal={false}
      allowNegative={false}
      hideControls
      {...props}
    />
  );
}

function NewProject({ close }: { close: () => void }) {
  const form = useApiForm({
    initialValues: { name: "", gpu_quota: "" as Typed },
    validate: { name: required("Name the project.") },
    submit: ({ name, gpu_quota }) =>
      call(
        tenantApi.POST("/v1/projects", {
          body: { name: name.trim(), gpu_quota: quotaOf(gpu_quota) },
        }),
      ),
    onDone() {
      announce("Project created.");
      close();
    },
  });
  return (
    <Form form={form} submitLabel="Create project" onCancel={close}>
      <TextInput
        data-autofocus
        label="Name"
        placeholder="research"
        {...form.getInputProps("name")}
      />
      <QuotaField {...form.getInputProps("gpu_quota")} />
    </Form>
  );
}

function ChangeQuota({ project, close }: { project: Tenant<"Project">; close: () => void }) {
  const form = useApiForm({
    initialValues: { gpu_quota: (project.gpu_quota ?? "") as Typed },
    submit: ({ gpu_quota }) =>
      call(
        tenantApi.PUT("/v1/projects/{id}/quota", {
          params: { path: { id: project.id } },
          body: { gpu_quota: quotaOf(gpu_quota) },
        }),
      ),
    onDone() {
      announce("Quota saved.");
      close();
    },
  });
  return (
    <Form form={form} submitLabel="Save" onCancel={close}>
      <QuotaField data-autofocus {...form.getInputProps("gpu_quota")} />
    </Form>
  );
}

export default function ProjectsPage() {
  const can = useCan();
  const administers = can("administer");
  const budgets = useBudgets();
  return (
    <Page
      title="Projects and quotas"
      description="A project groups leases, with its own members, keys, budget and share of the GPUs."
      actions={
        administers && (
          <DialogButton label="New project" title="New project" leftSection={<Plus size={16} />}>
            {(close) => <NewProject close={close} />}
          </DialogButton>
        )
      }
    >
      <Columns aside={<Quotas />}>
        <Panel flush>
          <Loaded query={useProjects().query}>
            {(projects) => (
              <DataTable
                label="Projects"
                rows={projects}
                rowKey={({ id }) => id}
                empty={{ icon: FolderKanban, title: "No projects" }}
                columns={[
                  {
                    header: "Project",
                    cell: ({ id, name }) => <TwoLines under={<Mono>{id}</Mono>}>{name}</TwoLines>,
                  },
                  {
                    header: "Quota",
                    cell: ({ gpu_quota }) =>
                      gpu_quota === null ? "The organisation’s" : plural(gpu_quota, "GPU"),
                  },
                  {
                    header: "Spent this month",
                    cell: ({ id }) => {
                      const budget = budgets.data?.get(id);
                      return budget ? <BudgetUse budget={budget} /> : budgets.error && "Unknown";
                    },
                  },
                  (administers || can("pay")) && {
                    header: "Actions",
                    kind: "actions",
                    cell: (project) => {
                      const budget = budgets.data?.get(project.id);
                      return (
                        <Stack gap={2} align="flex-end">
                          {can("pay") && budget && <SetBudget budget={budget} />}
                          {administers && (
                            <DialogButton
                              {...ROW_BUTTON}
                              label="Change quota"
                              title={`Quota of ${project.name}`}
                            >
                              {(close) => <ChangeQuota project={project} close={close} />}
                            </DialogButton>
                          )}
                        </Stack>
                      );
                    },
                  },
                ]}
              />
            )}
          </Loaded>
        </Panel>
      </Columns>
    </Page>
  );
}
