// The credit that is left, for the top bar.
import { Button } from "@mantine/core";
import { Wallet } from "lucide-react";
import { Link } from "wouter";
import { useCan } from "../../accounts/session";
import { formatMoney } from "../../format/money";
import { useBalance } from "../queries";
import { useCreditTrouble } from "./credit";

export function BalanceLink() {
  const balance = useBalance().data;
  const trouble = useCreditTrouble(balance);
  const seesBilling = useCan()("read_invoices");
  if (!balance) return null;
  const amount = formatMoney(balance.available, balance.currency);
  return (
    <Button
      component={Link}
      href={seesBilling ? "/billing" : "/usage"}
      variant="light"
      color={trouble === "low" ? "yellow" : trouble ? "red" : "gray"}
      size="xs"
      flex="none"
      leftSection={<Wallet size={14} />}
      aria-label={`Credit: ${amount}${trouble ? `, ${trouble}` : ""}`}
    >
      {amount}
    </Button>
  );
}
