// A cluster's pools, with their sizes.
import { NumberInput, Text } from "@mantine/core";
import { Boxes, Plus } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { sentence } from "../../api/problem";
import type { Cluster } from "../../clusters/ClusterTable";
import { DataTable, TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { DeleteButton } from "../../forms/rowButtons";
import { named, NameField } from "../NameField";
import { NEW_POOL, POOL_RULES, PoolFields, poolFrom } from "./PoolFields";

function AddPool({ id }: { id: string }) {
  return (
    <FormButton
      variant="default"
      leftSection={<Plus size={16} />}
      label="Add pool"
      title="New pool of workers"
      submitLabel="Order workers"
      done={() => "Pool added."}
      form={{
        initialValues: { name: "", ...NEW_POOL },
        validate: { name: named, ...POOL_RULES },
        submit: (draft) =>
          call(
            tenantApi.POST("/v1/clusters/{id}/pools", {
              params: { path: { id } },
              body: poolFrom(draft.name, draft),
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <NameField {...form.getInputProps("name")} />
          <PoolFields form={form} />
        </>
      )}
    </FormButton>
  );
}

function PoolActions({ id, pool: { name, size } }: { id: string; pool: Tenant<"WorkerPool"> }) {
  return (
    <>
      <FormButton
        {...ROW_BUTTON}
        label="Scale"
        aria-label={`Scale ${name}`}
        title={`Scale ${name}`}
        submitLabel="Scale"
        done={() => "The pool is being scaled."}
        form={{
          initialValues: { size },
          validate: { size: POOL_RULES.size },
          submit: (draft) =>
            call(
              tenantApi.POST("/v1/clusters/{id}/scale", {
                params: { path: { id } },
                body: { pool: name, size: Number(draft.size) },
              }),
            ),
        }}
      >
        {(form) => (
          <NumberInput
            data-autofocus
            label="Workers"
            description="The newest are drained first."
            min={0}
            max={100}
            allowDecimal={false}
            hideControls
            {...form.getInputProps("size")}
          />
        )}
      </FormButton>
      <DeleteButton
        verb="Remove"
        name={name}
        done="The pool is being drained."
        action={() =>
          call(
            tenantApi.DELETE("/v1/clusters/{id}/pools", {
              params: { path: { id }, query: { pool: name } },
            }),
          )
        }
      >
        Its workers are drained and terminated, and their disks are wiped.
      </DeleteButton>
    </>
  );
}

export function Pools({
  cluster: { id, pools },
  mayChange,
}: {
  cluster: Cluster;
  mayChange: boolean;
}) {
  return (
    <Panel flush title="Pools" actions={mayChange && <AddPool id={id} />}>
      <DataTable<Tenant<"WorkerPool">>
        label="Pools"
        rows={pools}
        rowKey={({ name }) => name}
        empty={{ icon: Boxes, title: "No pools" }}
        columns={[
          {
            header: "Pool",
            cell: ({ name, failure }) => (
              <>
                <TwoLines>{name}</TwoLines>
                {failure && (
                  <Text size="xs" c="var(--mantine-color-error)">
                    {sentence(failure)}
                  </Text>
                )}
              </>
            ),
          },
          { header: "Workers", kind: "number", cell: ({ size }) => size },
          {
            header: "Each has",
            cell: ({ gpus, offer, shared_gpus }) =>
              `${gpus} × ${offer}${shared_gpus ? ", in eighths" : ""}`,
          },
          actionsColumn(
            mayChange && ((pool: Tenant<"WorkerPool">) => <PoolActions id={id} pool={pool} />),
          ),
        ]}
      />
    </Panel>
  );
}
