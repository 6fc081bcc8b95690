// Approving, suspending and resuming a customer.
import { Button, Text, Textarea, type ButtonProps } from "@mantine/core";
import { call, operatorApi } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { useAction } from "../../forms/useAction";
import { required } from "../../forms/useApiForm";
import { Allowed } from "../controls/Allowed";
import { pathOf, type Customer } from "./customer";

export function StandingBadge({ customer: { standing } }: { customer: Customer }) {
  return (
    <StateBadge state={standing} label={standing === "pending" ? "Awaiting approval" : undefined} />
  );
}

export function Approve({ customer, ...button }: { customer: Customer } & ButtonProps) {
  const approve = useAction(
    () => call(operatorApi.POST("/operator/v1/organisations/{org}/approve", pathOf(customer))),
    `${customer.name} was approved.`,
  );
  return (
    <Button
      {...button}
      aria-label={`Approve ${customer.name}`}
      aria-busy={approve.busy}
      onClick={() => approve.run()}
    >
      Approve
    </Button>
  );
}

function Suspend({ customer }: { customer: Customer }) {
  return (
    <FormButton
      danger
      variant="light"
      label="Suspend"
      title={`Suspend ${customer.name}?`}
      submitLabel="Suspend"
      form={{
        initialValues: { reason: "" },
        validate: { reason: required("Give a reason.") },
        submit: (body) =>
          call(
            operatorApi.POST("/operator/v1/organisations/{org}/suspend", {
              ...pathOf(customer),
              body,
            }),
          ),
      }}
      done={() => `${customer.name} was suspended.`}
    >
      {(form) => (
        <>
          <Text>
            Their pods stop at once, and they can start no more. Their disks and records are kept,
            and they can still read invoices and open tickets.
          </Text>
          <Textarea
            label="Reason"
            description="The customer can read it."
            rows={3}
            data-autofocus
            {...form.getInputProps("reason")}
          />
        </>
      )}
    </FormButton>
  );
}

function Resume({ customer }: { customer: Customer }) {
  return (
    <ConfirmButton
      label="Resume"
      title={`Resume ${customer.name}?`}
      done={`${customer.name} was resumed.`}
      action={() =>
        call(operatorApi.POST("/operator/v1/organisations/{org}/resume", pathOf(customer)))
      }
    >
      They can order again, and start the leases that the suspension stopped.
    </ConfirmButton>
  );
}

export function StandingActions({ customer }: { customer: Customer }) {
  return (
    <Allowed to="serve_customers">
      {customer.standing === "pending" && <Approve customer={customer} />}
      {customer.standing === "suspended" ? (
        <Resume customer={customer} />
      ) : (
        <Suspend customer={customer} />
      )}
    </Allowed>
  );
}
