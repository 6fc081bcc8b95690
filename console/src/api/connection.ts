// Whether the server can be reached. While it cannot, queries pause; they resume when it is back.
import { onlineManager } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";

const PROBE_EVERY_MS = 2000;
const PROBE_TIMEOUT_MS = 5000;

// The browser's idea of being online says nothing about a server on a private network.
onlineManager.setEventListener(() => undefined);

let probing: Promise<void> | null = null;

async function isHealthy(): Promise<boolean> {
  try {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    return (await fetch("/healthz", { cache: "no-store", signal })).status < 500;
  } catch {
    return false;
  }
}

async function probe() {
  while (!(await isHealthy())) {
    onlineManager.setOnline(false);
    await new Promise((resolve) => setTimeout(resolve, PROBE_EVERY_MS));
  }
  onlineManager.setOnline(true);
  probing = null;
}

/** Resolves once the server answers. One lost request alone does not raise the banner. */
export function checkConnection(): Promise<void> {
  return (probing ??= probe());
}

export function useReachable(): boolean {
  return useSyncExternalStore(
    (changed) => onlineManager.subscribe(changed),
    () => onlineManager.isOnline(),
  );
}
