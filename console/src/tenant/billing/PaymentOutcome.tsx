// What became of the payment that Stripe has just sent the browser back from.
import { Alert, Loader } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck } from "lucide-react";
import { useEffect } from "react";
import { refresh } from "../../api/cache";
import { call, tenantApi } from "../../api/clients";
import { describeError } from "../../api/problem";
import { formatMoney } from "../../format/money";

const EAGER_POLLS = 60;

export function PaymentOutcome({ id }: { id: string }) {
  const { data: payment, error } = useQuery({
    queryKey: ["payment", id],
    queryFn: () => call(tenantApi.GET("/v1/payments/{id}", { params: { path: { id } } })),
    // Only Stripe's webhook settles it: within seconds for a card, and days for a bank debit.
    refetchInterval: ({ state }) =>
      state.data?.state === "pending" && (state.dataUpdateCount < EAGER_POLLS ? 1000 : 15_000),
  });
  const paid = payment?.state === "paid";
  useEffect(() => void (paid && refresh()), [paid]);

  const failure = { color: "red", icon: <CircleAlert size={18} /> };
  if (!payment) return error && <Alert {...failure}>{describeError(error)}</Alert>;
  const amount = formatMoney(payment.amount, payment.currency);
  const { text, ...look } = {
    pending: {
      color: "blue",
      icon: <Loader size={16} color="blue" />,
      title: "Waiting for Stripe",
      text: `${amount} is added as soon as Stripe confirms the payment. You can leave this page.`,
    },
    paid: {
      color: "green",
      icon: <CircleCheck size={18} />,
      title: "Payment received",
      text: `${amount} was added to your credit. Stopped leases stay stopped until you start them.`,
    },
    failed: {
      ...failure,
      title: "The payment failed",
      text: `Stripe could not collect ${amount}, and nothing was added. Try another way to pay.`,
    },
    expired: {
      ...failure,
      title: "The payment was not completed",
      text: "Its page at Stripe has expired, and nothing was charged.",
    },
  }[payment.state];
  return (
    <Alert role="status" {...look}>
      {text}
    </Alert>
  );
}
