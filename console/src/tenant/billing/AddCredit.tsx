// The ways to pay: by card, through Stripe Checkout, and by bank transfer.
import { Button, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useSearchParams } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { CopyBlock } from "../../display/Copy";
import { Panel } from "../../display/Panel";
import { compare, isDecimal, negate, roundUp } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { Form } from "../../forms/Form";
import { MoneyInput } from "../../forms/MoneyInput";
import { positiveAmount } from "../../forms/rules";
import { useApiForm } from "../../forms/useApiForm";
import { AskTheOperator } from "../tickets/AskTheOperator";
import type { Balance } from "./credit";

function ByCard({ balance }: { balance: Balance }) {
  const { currency, currency_decimals } = useStorefront();
  const asked = useSearchParams()[0].get("amount") ?? "";
  const isPositive = (amount: string) => isDecimal(amount) && compare(amount, "0") > 0;
  const debt = negate(balance.wallet);
  const owed = isPositive(debt) ? roundUp(debt, currency_decimals) : null;
  const form = useApiForm({
    initialValues: { amount: isPositive(asked) ? roundUp(asked, currency_decimals) : "" },
    validate: { amount: positiveAmount },
    submit: ({ amount }) =>
      call(tenantApi.POST("/v1/checkouts", { body: { amount: amount.trim() } })),
    onDone: ({ checkout_url }) => checkout_url && location.assign(checkout_url),
  });
  return (
    <Form form={form} submitLabel="Pay by card">
      <MoneyInput
        label="Amount"
        description="You pay on Stripe’s page, and then come back here."
        {...form.getInputProps("amount")}
      />
      {owed && form.values.amount !== owed && (
        <Group>
          <Button
            variant="light"
            size="compact-sm"
            onClick={() => form.setFieldValue("amount", owed)}
          >
            Enter the {formatMoney(owed, currency)} that you owe
          </Button>
        </Group>
      )}
    </Form>
  );
}

function ByTransfer({ details, org }: { details: string; org: string }) {
  return (
    <Stack gap="xs">
      <Text dir="auto" style={{ whiteSpace: "pre-line", overflowWrap: "anywhere" }}>
        {details}
      </Text>
      <Text c="dimmed">Give this reference. Your credit grows once the transfer is recorded.</Text>
      <CopyBlock what="transfer reference" value={org} />
    </Stack>
  );
}

interface Props {
  account: Tenant<"BillingAccount">;
  balance: Balance;
}

export function AddCredit({ account: { bank_details, org }, balance }: Props) {
  const { takes_cards } = useStorefront();
  const ways = Object.entries({
    "By card": useCan()("pay") && takes_cards && <ByCard balance={balance} />,
    "By bank transfer": bank_details && <ByTransfer details={bank_details} org={org} />,
  }).filter(([, way]) => way);
  return (
    <Panel title="Add credit">
      {ways.length === 0 ? (
        <Text>
          To arrange a payment, <AskTheOperator />.
        </Text>
      ) : (
        <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl">
          {ways.map(([title, way]) => (
            <div key={title}>
              <Title order={3} mb="xs">
                {title}
              </Title>
              {way}
            </div>
          ))}
        </SimpleGrid>
      )}
    </Panel>
  );
}
