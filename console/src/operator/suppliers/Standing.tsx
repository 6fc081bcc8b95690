// Approving, suspending and resuming a supplier.
import { Text, Textarea, type ButtonProps } from "@mantine/core";
import { StateBadge } from "../../display/badges";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { changeSupplier, type Supplier } from "./supplier";

export const STATE_NAMES: Record<Supplier["state"], string> = {
  pending: "Awaiting approval",
  approved: "Approved",
  suspended: "Suspended",
};

export function SupplierBadge({ supplier: { state } }: { supplier: Supplier }) {
  return <StateBadge state={state} label={STATE_NAMES[state]} />;
}

export function Approve({ supplier, ...button }: { supplier: Supplier } & ButtonProps) {
  const { name, payee, take_rate } = supplier;
  return (
    <ConfirmButton
      {...button}
      label="Approve"
      aria-label={`Approve ${name}`}
      title={`Approve ${name}?`}
      done={`${name} was approved.`}
      action={() => changeSupplier(supplier, { state: "approved" })}
    >
      They can then add nodes and sell them to your customers, and can read what runs on them. You
      keep {take_rate}% of each charge, and the rest is paid to {payee.name}.
    </ConfirmButton>
  );
}

function Suspend({ supplier }: { supplier: Supplier }) {
  return (
    <FormButton
      danger
      variant="light"
      label="Suspend"
      title={`Suspend ${supplier.name}?`}
      submitLabel="Suspend"
      form={{
        initialValues: { reason: "" },
        validate: { reason: required("Give a reason.") },
        submit: ({ reason }) =>
          changeSupplier(supplier, { state: "suspended", reason: reason.trim() }),
      }}
      done={() => `${supplier.name} was suspended.`}
    >
      {(form) => (
        <>
          <Text>Their listings are withdrawn, and their payouts are held back.</Text>
          <Textarea
            label="Reason"
            description="The supplier can read it."
            rows={3}
            data-autofocus
            {...form.getInputProps("reason")}
          />
        </>
      )}
    </FormButton>
  );
}

function Resume({ supplier }: { supplier: Supplier }) {
  return (
    <ConfirmButton
      label="Resume"
      title={`Resume ${supplier.name}?`}
      done={`${supplier.name} was resumed.`}
      action={() => changeSupplier(supplier, { state: "approved" })}
    >
      They can list their nodes again, and the next payout run includes them.
    </ConfirmButton>
  );
}

export function StandingActions({ supplier }: { supplier: Supplier }) {
  if (supplier.state === "suspended") return <Resume supplier={supplier} />;
  return (
    <>
      {supplier.state === "pending" && <Approve supplier={supplier} />}
      <Suspend supplier={supplier} />
    </>
  );
}
