// Payments by card and by bank transfer, newest first.
import { Banknote } from "lucide-react";
import type { ReactNode } from "react";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { TextLink } from "../display/TextLink";
import { isZero } from "../format/decimal";
import { formatMoney } from "../format/money";
import { formatTime } from "../format/time";

export type Payment = Tenant<"Payment">;

const METHODS: Record<Payment["method"], string> = { stripe: "Card", bank: "Bank transfer" };

function describeReversals({ refunded, disputed, currency }: Payment): string {
  return Object.entries({ refunded, "charged back": disputed })
    .filter(([, amount]) => !isZero(amount))
    .map(([how, amount]) => `${formatMoney(amount, currency)} ${how}`)
    .join(", ");
}

interface Props {
  /** Staff may name one organisation. */
  org?: string;
  actions?: (payment: Payment) => ReactNode;
  pageSize?: number;
}

export function PaymentTable({ org, actions, pageSize = 10 }: Props) {
  return (
    <PagedTable
      label="Payments"
      queryKey={["payments", org]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/payments", {
            params: { query: { ...page, org, newest_first: true } },
          }),
        )
      }
      pageSize={pageSize}
      rowKey={({ id }) => id}
      empty={{ icon: Banknote, title: "No payments yet" }}
      columns={[
        {
          header: "Payment",
          cell: ({ method, reference }) => <TwoLines under={reference}>{METHODS[method]}</TwoLines>,
        },
        isOperatorConsole &&
          !org && {
            header: "Customer",
            cell: ({ org, customer }) => <TextLink href={`/customers/${org}`}>{customer}</TextLink>,
          },
        { header: "Date", cell: ({ paid_at, created_at }) => formatTime(paid_at ?? created_at) },
        { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
        {
          header: "Amount",
          kind: "number",
          cell: (payment) => (
            <TwoLines under={describeReversals(payment)}>
              {formatMoney(payment.amount, payment.currency)}
            </TwoLines>
          ),
        },
        actions !== undefined && { header: "Actions", kind: "actions", cell: actions },
      ]}
    />
  );
}
