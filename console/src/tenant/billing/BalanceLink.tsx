// The credit that is left, for the top bar.
import { Button } from "@mantine/core";
import { Wallet } from "lucide-react";
import { Link } from "wouter";
import { formatMoney } from "../../format/money";
import { useBalance } from "../queries";
import { secondsOfCredit } from "./credit";

const LOW_SECONDS = 3600;

export function BalanceLink() {
  const balance = useBalance().data;
  if (!balance) return null;
  const amount = formatMoney(balance.available, balance.currency);
  const low = secondsOfCredit(balance.available, balance.spend_per_hour) < LOW_SECONDS;
  return (
    <Button
      component={Link}
      href="/usage"
      variant="light"
      color={low ? "yellow" : "gray"}
      size="xs"
      flex="none"
      leftSection={<Wallet size={14} />}
      aria-label={`Credit: ${amount}${low ? ", which is low" : ""}`}
    >
      {amount}
    </Button>
  );
}
