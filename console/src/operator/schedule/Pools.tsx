// The GPUs of each model in each region, their headroom, and what could be ordered from them.
import { Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Cpu, Tag } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { DataTable, TwoLines, type Column } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatNumber, plural } from "../../format/quantity";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { wholeNumber } from "../../forms/rules";
import { LIVE_MS } from "../queries";
import { counted } from "./columns";

type Pool = Operator<"Pool">;

function SetHeadroom({ pool: { region, gpu_model, headroom, gpus } }: { pool: Pool }) {
  const name = `${gpu_model} in ${region}`;
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Set headroom"
      aria-label={`Set headroom of ${name}`}
      title={`Headroom of ${name}`}
      submitLabel="Save"
      form={{
        initialValues: { gpus: String(headroom) },
        validate: { gpus: wholeNumber },
        submit: (typed) =>
          call(
            operatorApi.PUT("/operator/v1/headroom", {
              body: { region, gpu_model, gpus: Number(typed.gpus) },
            }),
          ),
      }}
      done={(pool) =>
        pool.headroom > 0
          ? `Set aside so far: ${formatNumber(pool.spare)} of ${plural(pool.headroom, "GPU")}.`
          : `${name} has no headroom.`
      }
    >
      {(form) => (
        <>
          <Text>
            Spare GPUs are kept off sale, to stand in for ones that fail. They are set aside as they
            come free, so no lease is stopped.
          </Text>
          <TextInput
            label="Spare GPUs"
            inputMode="numeric"
            description={`The pool has ${plural(gpus, "GPU")}.`}
            data-autofocus
            {...form.getInputProps("gpus")}
          />
        </>
      )}
    </FormButton>
  );
}

const POOL_COLUMNS: Column<Pool>[] = [
  {
    header: "Pool",
    cell: ({ gpu_model, region, nodes }) => (
      <TwoLines under={`${region} · ${plural(nodes, "node")}`}>{gpu_model}</TwoLines>
    ),
  },
  counted("GPUs", "gpus"),
  counted("Leased", "leased"),
  counted("Unavailable", "unavailable"),
  counted("Promised", "promised"),
  counted("Free", "free"),
  {
    header: "Spare",
    kind: "number",
    cell: ({ spare, headroom }) =>
      headroom > 0 ? `${formatNumber(spare)} of ${formatNumber(headroom)}` : formatNumber(spare),
  },
];

const AVAILABILITY_COLUMNS: Column<Operator<"Availability">>[] = [
  {
    header: "Offer",
    cell: ({ offer, region, nodes }) => (
      <TwoLines under={`${region} · ${plural(nodes, "node")}`}>{offer}</TwoLines>
    ),
  },
  counted("Free GPUs", "free_gpus"),
  counted("In gaps", "gap_gpus"),
  counted("Most on one node", "largest"),
  counted("Whole nodes", "whole_nodes"),
  counted("In one block", "whole_nodes_in_one_block"),
  counted("Orders waiting", "waiting_orders"),
];

function Availability() {
  const availability = useQuery({
    queryKey: ["availability"],
    queryFn: () => call(operatorApi.GET("/operator/v1/availability")),
    refetchInterval: 3 * LIVE_MS,
  });
  return (
    <Panel
      flush
      title="Availability"
      description="What could be ordered now. GPUs in gaps go only to leases that will end or can be interrupted."
    >
      <Loaded query={availability}>
        {({ items }) => (
          <DataTable
            label="Availability"
            rows={items}
            rowsAtATime={50}
            rowKey={({ offer, region }) => `${offer} ${region}`}
            empty={{ icon: Tag, title: "No offer has a node to serve it" }}
            columns={AVAILABILITY_COLUMNS}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function Pools() {
  const mayChange = useCan()("serve_customers");
  const pools = useQuery({
    queryKey: ["pools"],
    queryFn: () => call(operatorApi.GET("/operator/v1/pools")),
    refetchInterval: 3 * LIVE_MS,
  });
  return (
    <>
      <Panel
        flush
        title="Pools"
        description="Promised GPUs are idle before a reservation, or kept for an order in the queue."
      >
        <Loaded query={pools}>
          {({ items }) => (
            <DataTable
              label="Pools"
              rows={items}
              rowsAtATime={50}
              rowKey={({ region, gpu_model }) => `${region} ${gpu_model}`}
              empty={{
                icon: Cpu,
                title: "No pools yet",
                text: "The GPUs of one model in one region are a pool.",
              }}
              columns={[
                ...POOL_COLUMNS,
                mayChange && {
                  header: "Actions",
                  kind: "actions",
                  cell: (pool) => <SetHeadroom pool={pool} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
      <Availability />
    </>
  );
}
