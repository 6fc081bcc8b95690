// Chooses whole UTC days to report on.
import { Input } from "@mantine/core";
import { useState } from "react";
import { PeriodFields } from "../../billing/PeriodFields";
import { lastDays, namedPeriods, queryFor, type Period } from "../../billing/periods";
import { useNow } from "../../display/When";

/** While the dates make no period, `span` stays as it last was. It has no `to` if it runs up to now. */
export function usePeriod(usual: "This month" | "Last 30 days") {
  const now = useNow();
  const [{ typed, sound }, setChosen] = useState(() => {
    const period = namedPeriods(now)[usual] ?? lastDays(30, now);
    return { typed: period, sound: period };
  });

  function change(part: Partial<Period>) {
    const period = { ...typed, ...part };
    setChosen({ typed: period, sound: queryFor(period) ? period : sound });
  }

  const picker = (
    <>
      <PeriodFields period={typed} change={change} />
      {typed !== sound && (
        <Input.Error role="alert" pb={6}>
          Give two dates, in order.
        </Input.Error>
      )}
    </>
  );
  const { from = "", to = "" } = queryFor(sound) ?? {};
  const isRunning = Date.parse(from) <= now && now < Date.parse(to);
  const days = ((isRunning ? now : Date.parse(to)) - Date.parse(from)) / 86_400_000;
  return { span: { from, to: isRunning ? undefined : to }, days, picker };
}
