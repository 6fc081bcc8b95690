// What staff can do with a repair in its present state.
import { Text, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { DownloadButton } from "../../display/DownloadButton";
import { FormButton } from "../../forms/FormButton";
import { orNull } from "../../forms/rules";
import { LIVE_MS, nodeQuery } from "../queries";
import { bearsOnGpus, needsAPerson, takesTheNodeDown, type Repair } from "./repair";

interface Props {
  repair: Repair;
  action: Operator<"RepairAction">["action"];
  label: string;
  title: string;
  done: string;
  variant?: string;
  danger?: boolean;
  /** What will happen. */
  children: string;
}

function Action({ repair, action, done, children, ...button }: Props) {
  return (
    <FormButton
      {...button}
      submitLabel={button.label}
      form={{
        initialValues: { note: "", reference: repair.reference ?? "" },
        submit: ({ note, reference }) =>
          call(
            operatorApi.POST("/operator/v1/repairs/{id}/actions", {
              params: { path: { id: repair.id } },
              body: {
                action,
                note: orNull(note),
                reference: action === "rma" ? orNull(reference) : null,
              },
            }),
          ),
      }}
      done={() => done}
    >
      {(form) => (
        <>
          <Text>{children}</Text>
          {action === "rma" && (
            <TextInput
              label="Reference"
              description="The vendor’s case number, or your own. It can be added later."
              data-autofocus
              {...form.getInputProps("reference")}
            />
          )}
          <Textarea
            label="Note"
            description="Optional. It goes in the repair’s log."
            rows={2}
            {...form.getInputProps("note")}
          />
        </>
      )}
    </FormButton>
  );
}

function NextSteps({ repair, repair: { state } }: { repair: Repair }) {
  const node = useQuery({
    ...nodeQuery(repair.node),
    enabled: repair.component === "gpu",
    refetchInterval: LIVE_MS,
  }).data;
  const gpu = node?.gpus.find(({ facts }) => facts.uuid === repair.device);
  const isLost = gpu?.state === "missing";
  const isTestable = bearsOnGpus(repair) ? !isLost : repair.faults.every(({ over }) => over);
  return (
    <>
      {state === "cordoned" && (
        <Action
          repair={repair}
          action="proceed"
          label="Proceed"
          title="Proceed without waiting?"
          done="The repair was told to proceed."
        >
          It stops waiting for its leases and for halted automation, so pods on this part may be
          shut down at once. Other leases on the node still get their notice of a reboot.
        </Action>
      )}
      {isTestable && (state === "cordoned" || needsAPerson(repair)) && (
        <Action
          repair={repair}
          action="validate"
          variant={needsAPerson(repair) ? undefined : "default"}
          label="Validate"
          title="Has it been mended?"
          done="It will be validated."
        >
          It is tested under load, and goes back on sale if it passes. If it fails, the resets and
          reboots begin again.
        </Action>
      )}
      {state === "rma" ? (
        <Action
          repair={repair}
          action="rma"
          variant="default"
          label="Update RMA"
          title="Update the RMA"
          done="The RMA was updated."
        >
          It stays off sale until it is validated, replaced or retired.
        </Action>
      ) : (
        <Action
          repair={repair}
          action="rma"
          variant="default"
          label="Send to RMA"
          title="Send it to RMA?"
          done="It was sent to RMA."
        >
          No more resets or reboots are tried. It stays off sale until it is validated, replaced or
          retired.
        </Action>
      )}
      {isLost && gpu.leases.length === 0 && (
        <Action
          danger
          repair={repair}
          action="retire"
          variant="light"
          label="Retire"
          title="Retire this GPU?"
          done="The GPU was retired."
        >
          For a card that has been taken out for good. Its node forgets it, and this repair closes.
        </Action>
      )}
    </>
  );
}

export function RepairActions({ repair }: { repair: Repair }) {
  if (!useCan()("serve_customers")) return null;
  return (
    <>
      {repair.state !== "closed" && !takesTheNodeDown(repair) && <NextSteps repair={repair} />}
      <DownloadButton name={`${repair.id}.txt`} path={`/operator/v1/repairs/${repair.id}/bundle`}>
        Bundle
      </DownloadButton>
    </>
  );
}
