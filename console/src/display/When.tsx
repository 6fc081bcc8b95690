// A time, as a distance from now that keeps itself up to date.
import { useEffect, useState } from "react";
import { formatExactTime, formatRelative } from "../format/time";

export function useNow(everyMs = 30_000): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function When({ time, never = "Never" }: { time: string | null; never?: string }) {
  const now = useNow();
  if (!time) return never;
  return (
    <time dateTime={time} title={formatExactTime(time)} style={{ whiteSpace: "nowrap" }}>
      {formatRelative(time, now)}
    </time>
  );
}
