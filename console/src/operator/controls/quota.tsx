// The fields of a quota, for a customer and for the sign-up policy.
import { SimpleGrid, TextInput } from "@mantine/core";
import type { Operator } from "../../api/clients";
import { formatExactMoney } from "../../format/money";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount, orNull, unlessEmpty, wholeNumber } from "../../forms/rules";

type Quota = Operator<"Quota">;
type TypedQuota = Record<keyof Quota, string>;

export const QUOTA_RULES = {
  gpus: wholeNumber,
  leases: wholeNumber,
  spend_per_hour: unlessEmpty(amount),
};

export function typedQuota({ gpus, leases, spend_per_hour }: Quota): TypedQuota {
  return { gpus: String(gpus), leases: String(leases), spend_per_hour: spend_per_hour ?? "" };
}

export function quotaOf({ gpus, leases, spend_per_hour }: TypedQuota): Quota {
  return { gpus: Number(gpus), leases: Number(leases), spend_per_hour: orNull(spend_per_hour) };
}

export function describeCap({ spend_per_hour: cap }: Quota, currency: string): string {
  return cap ? `${formatExactMoney(cap, currency)} an hour` : "None";
}

export function QuotaFields({ propsFor }: { propsFor: (field: keyof Quota) => object }) {
  return (
    <>
      <SimpleGrid cols={2}>
        <TextInput label="GPUs at once" inputMode="numeric" data-autofocus {...propsFor("gpus")} />
        <TextInput
          label="Leases at once"
          inputMode="numeric"
          description="Stopped ones count."
          {...propsFor("leases")}
        />
      </SimpleGrid>
      <MoneyInput
        label="Spend cap per hour"
        description="The most that running leases may cost together. Leave it empty for no cap."
        {...propsFor("spend_per_hour")}
      />
    </>
  );
}
