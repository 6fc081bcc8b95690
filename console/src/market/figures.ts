// The speeds that a supplier claims for a host, and that verification measures.
import type { Tenant } from "../api/clients";
import { formatNumber } from "../format/quantity";

export type HostFigures = Tenant<"HostFigures">;

export const SPEEDS = [
  { key: "gpu_gb_per_s", name: "GPU memory", unit: "GB/s" },
  { key: "disk_mb_per_s", name: "Disk", unit: "MB/s" },
  { key: "download_mbit", name: "Download", unit: "Mbit/s" },
  { key: "upload_mbit", name: "Upload", unit: "Mbit/s" },
] as const;

export type Speed = (typeof SPEEDS)[number];

export function formatSpeed(figures: HostFigures | null, { key, unit }: Speed): string | null {
  const value = figures?.[key] ?? null;
  return value === null ? null : `${formatNumber(value)}\u00a0${unit}`;
}
