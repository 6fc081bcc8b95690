// The shell, with the operator's navigation and counts of what waits for staff.
import { Badge, Button } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { useStorefront } from "../brand/storefront";
import { Shell } from "../shell/Shell";
import { HistoryBanner } from "./HistoryBanner";
import { useOverview } from "./queries";
import { SECTIONS } from "./screens";

export function OperatorShell({ children }: { children: ReactNode }) {
  const { url } = useStorefront();
  const overview = useOverview(30_000).data;
  const counts: Record<string, number | undefined> = {
    "/repairs": overview?.repairs_for_staff,
    "/customers": overview?.pending_organisations,
    "/tickets": overview?.open_tickets,
  };
  const navigation = SECTIONS.map(({ title, screens }) => ({
    title,
    items: screens.flatMap(({ path, label, icon, needs }) =>
      label && icon ? [{ href: path, label, icon, needs, count: counts[path] }] : [],
    ),
  }));
  return (
    <Shell
      navigation={navigation}
      context={<Badge color="gray">Operator</Badge>}
      banner={overview?.simulated_until && <HistoryBanner until={overview.simulated_until} />}
      status={
        <Button
          component="a"
          href={url}
          target="_blank"
          variant="subtle"
          color="gray"
          size="compact-sm"
          rightSection={<ExternalLink size={14} />}
        >
          Storefront
        </Button>
      }
    >
      {children}
    </Shell>
  );
}
