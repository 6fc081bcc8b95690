// What is waiting for staff.
import { Group, Stack, Text, ThemeIcon } from "@mantine/core";
import {
  CalendarX,
  CircleCheck,
  Cpu,
  LifeBuoy,
  ListOrdered,
  Mail,
  MessageSquareWarning,
  OctagonPause,
  ReceiptText,
  Scale,
  Server,
  UserPlus,
  Warehouse,
  Wrench,
} from "lucide-react";
import { useCan } from "../../accounts/session";
import type { Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { plural } from "../../format/quantity";
import { useFlaggedDays, useOpenInvoices, useSuppliers } from "../queries";

export function Attention({
  overview,
  capacity: { delivered, healthy },
}: {
  overview: Operator<"Overview">;
  capacity: Operator<"Capacity">;
}) {
  const { sends_mail } = useStorefront();
  const mail = useCan()("administer_cloud") ? overview.undelivered_mail : 0;
  const open = useOpenInvoices().data ?? [];
  const flagged = useFlaggedDays();
  const applicants = useSuppliers("pending").data ?? [];
  const waiting = [
    {
      count: overview.repairs_for_staff,
      noun: "repair",
      rest: "waiting for a person",
      href: "/repairs",
      Icon: Wrench,
      colour: "red",
    },
    {
      count: overview.reservations_at_risk,
      noun: "reservation",
      rest: "at risk",
      href: "/schedule",
      Icon: CalendarX,
      colour: "red",
    },
    {
      count: overview.queued_orders,
      noun: "order",
      rest: "waiting for room",
      href: "/schedule?tab=queue",
      Icon: ListOrdered,
      colour: "blue",
    },
    {
      count: overview.pending_organisations,
      noun: "sign-up",
      rest: "to approve",
      href: "/customers?standing=pending",
      Icon: UserPlus,
      colour: "blue",
    },
    {
      count: applicants.length,
      noun: "supplier",
      rest: "awaiting approval",
      href: "/suppliers",
      Icon: Warehouse,
      colour: "blue",
    },
    {
      count: overview.open_tickets,
      noun: "ticket",
      rest: "to answer",
      href: "/tickets",
      Icon: LifeBuoy,
      colour: "blue",
    },
    {
      count: open.filter(({ state }) => state === "overdue").length,
      noun: "invoice",
      rest: "overdue",
      href: "/billing",
      Icon: ReceiptText,
      colour: "red",
    },
    {
      count: open.filter(({ state }) => state === "disputed").length,
      noun: "invoice",
      rest: "disputed",
      href: "/billing",
      Icon: MessageSquareWarning,
      colour: "yellow",
    },
    {
      count: flagged.length,
      noun: "reconciliation",
      rest: "flagged",
      href: "/capacity?tab=reconciliation",
      Icon: Scale,
      colour: "yellow",
    },
    {
      count: delivered.nodes - overview.nodes_on_sale,
      noun: "node",
      rest: "off sale",
      href: "/map",
      Icon: Server,
      colour: "yellow",
    },
    {
      count: delivered.gpus - healthy.gpus,
      noun: "GPU",
      rest: "not healthy",
      href: "/map",
      Icon: Cpu,
      colour: "red",
    },
    {
      count: mail,
      noun: "mail",
      rest: sends_mail ? "not sent yet" : "held, with no mail server",
      href: "/mail",
      Icon: Mail,
      colour: "yellow",
    },
  ].filter(({ count }) => count > 0);
  return (
    <Panel title="Needs attention">
      <Stack gap="sm" fz="sm">
        {overview.automation_halted && (
          <Group gap="sm" wrap="nowrap">
            <ThemeIcon variant="light" color="red">
              <OctagonPause size={16} />
            </ThemeIcon>
            <TextLink href="/repairs">Automatic repairs are halted</TextLink>
          </Group>
        )}
        {waiting.map(({ count, noun, rest, href, Icon, colour }) => (
          <Group key={rest} gap="sm" wrap="nowrap">
            <ThemeIcon variant="light" color={colour}>
              <Icon size={16} />
            </ThemeIcon>
            <TextLink href={href}>
              {plural(count, noun)} {rest}
            </TextLink>
          </Group>
        ))}
        {waiting.length === 0 && !overview.automation_halted && (
          <Group gap="sm">
            <ThemeIcon variant="light" color="green">
              <CircleCheck size={16} />
            </ThemeIcon>
            <Text>Nothing is waiting for you.</Text>
          </Group>
        )}
      </Stack>
    </Panel>
  );
}
