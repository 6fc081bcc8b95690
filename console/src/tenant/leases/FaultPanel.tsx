// What a lease is promised about faults, and what its owner can ask for after one.
import { Checkbox, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { ArrowLeftRight, RotateCcw } from "lucide-react";
import { call, tenantApi } from "../../api/clients";
import { hasCode, Problem } from "../../api/problem";
import { describeServiceLevel } from "../../billing/serviceLevel";
import { Facts, Panel } from "../../display/Panel";
import { FormButton } from "../../forms/FormButton";
import { useAction } from "../../forms/useAction";
import { ON_FAULT, ON_FAULT_OPTIONS, type OnFault } from "../../leases/faults";
import { isDelivered, isEnding, type Lease } from "../../leases/lease";
import { NOUNS } from "../../leases/products";
import { isAtSource } from "../../market/hosts";
import { useMayRunIn } from "../organisation/access";

const BUTTON = { variant: "default", size: "xs" } as const;

function Reset({ lease: { id, name, gpus, nodes, product } }: { lease: Lease }) {
  return (
    <FormButton
      {...BUTTON}
      leftSection={<RotateCcw size={14} />}
      label="Reset GPUs"
      title={`Reset the GPUs of ${name}?`}
      submitLabel="Reset"
      form={{
        initialValues: { gpu: "" },
        submit: ({ gpu }) =>
          call(
            tenantApi.POST("/v1/leases/{id}/reset-gpus", {
              params: { path: { id } },
              body: { gpu: gpu || null },
            }),
          ),
      }}
      done={() => "The reset has been asked for."}
    >
      {(form) => (
        <>
          <Text>
            The {NOUNS[product]} is shut down while its GPUs are reset and tested, and is not billed
            meanwhile. It then starts again with its disk
            {product === "pod" && ", and its command runs from the beginning"}.
            {nodes > 1 && " Only this member’s GPUs are reset. Each member has a page of its own."}
          </Text>
          {gpus.length > 1 && (
            <NativeSelect
              label="GPUs to reset"
              data={[{ value: "", label: `All ${gpus.length}` }, ...gpus.map(({ uuid }) => uuid)]}
              {...form.getInputProps("gpu")}
            />
          )}
        </>
      )}
    </FormButton>
  );
}

/** For `catch`: the server's advice names a field of the API, which here is a box to tick. */
function atTheDisk(error: unknown): never {
  if (!(error instanceof Problem && hasCode(error, "insufficient_capacity"))) throw error;
  const advice = "its node has no other GPUs free, so it can move only if it may lose its disk";
  throw new Problem(error.status, error.code, `allow_new_disk: ${advice}`);
}

function Replace({ lease: { id, name, nodes, product } }: { lease: Lease }) {
  return (
    <FormButton
      {...BUTTON}
      leftSection={<ArrowLeftRight size={14} />}
      label="Replace"
      title={`Move ${name} to other GPUs?`}
      submitLabel="Replace"
      form={{
        initialValues: { allow_new_disk: false },
        submit(body) {
          const params = { path: { id } };
          const moved = call(tenantApi.POST("/v1/leases/{id}/replace", { params, body }));
          return body.allow_new_disk ? moved : moved.catch(atTheDisk);
        },
      }}
      done={() => "It is starting on other GPUs."}
    >
      {(form) => (
        <>
          <Text>
            {product === "metal"
              ? "Its image is written to another server. Nothing on its drives goes with it."
              : `The ${NOUNS[product]} starts again on other GPUs of its node, with its disk and its address.`}
            {product === "pod" && " Its command runs from the beginning."}
            {nodes > 1 && " Only this member moves, but all the members start again."}
          </Text>
          <Checkbox
            color="red"
            label={
              product === "metal"
                ? "Move it to another server, and wipe this one’s drives"
                : "If its node has none free, move it to another node and wipe its disk"
            }
            description="Everything on the disk is then lost for good, and it gets a new address and SSH host key."
            {...form.getInputProps("allow_new_disk", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}

function Choice({ lease: { id, care } }: { lease: Lease }) {
  const choose = useAction(
    (on_fault: OnFault) =>
      call(
        tenantApi.PUT("/v1/leases/{id}/on-fault", { params: { path: { id } }, body: { on_fault } }),
      ),
    "Your choice is saved.",
  );
  return (
    <NativeSelect
      label="After a hardware fault"
      description={ON_FAULT[care.on_fault].meaning}
      data={ON_FAULT_OPTIONS}
      value={care.on_fault}
      onChange={({ target }) => choose.run(target.value as OnFault)}
    />
  );
}

export function FaultPanel({ lease }: { lease: Lease }) {
  const mayRun = useMayRunIn()(lease.project);
  if (isEnding(lease)) return null;
  const mayChoose = mayRun && !lease.member_of;
  return (
    <Panel title="Faults">
      <Stack>
        <Facts
          facts={{
            "Service level":
              describeServiceLevel(lease.care.service_level) ?? "Outages are not billed",
            "After a fault": !mayChoose && ON_FAULT[lease.care.on_fault].label,
          }}
        />
        {mayChoose && <Choice lease={lease} />}
        {mayRun && isDelivered(lease) && !lease.exporting && !isAtSource(lease) && (
          <Group gap="xs">
            {!lease.share && lease.product !== "metal" && <Reset lease={lease} />}
            <Replace lease={lease} />
          </Group>
        )}
      </Stack>
    </Panel>
  );
}
