// The catalogue of disk images, and facts that follow from an image's fields.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, sharedApi, type Tenant } from "../api/clients";

export type DiskImage = Tenant<"MachineImage">;
export type Firmware = DiskImage["firmware"];

export const FIRMWARE_NAMES: Record<Firmware, string> = { uefi: "UEFI", bios: "BIOS" };

/** A customer is given its own and the operator's, and staff everybody's. */
export function useImages(enabled = true) {
  return useQuery({
    queryKey: ["images"],
    queryFn: () => everyPage((query) => call(sharedApi.GET("/v1/images", { params: { query } }))),
    refetchInterval: ({ state: { data } }) =>
      data?.some(({ state }) => state === "fetching") ? 2000 : false,
    enabled,
  });
}

export function isDeprecated({ deprecated_at }: DiskImage, now: number): boolean {
  return deprecated_at !== null && Date.parse(deprecated_at) <= now;
}

export function takesOrders(image: DiskImage, now: number): boolean {
  return image.state === "ready" && !isDeprecated(image, now);
}
