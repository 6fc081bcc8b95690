// The classes of storage, and which of them this cloud has.
import { useQuery } from "@tanstack/react-query";
import { call, sharedApi, type Tenant } from "../api/clients";
import type { Service } from "../billing/services";

export type StorageClass = Tenant<"StorageClass">;

interface Words {
  name: string;
  purpose: string;
  /** Null where each offer has its own price. */
  service: Service | null;
}

export const STORAGE_CLASSES: Record<StorageClass["id"], Words> = {
  scratch: { name: "Scratch", purpose: "The disk that comes with a lease.", service: null },
  block: {
    name: "Block volume",
    purpose: "A disk that outlives leases, for one lease at a time.",
    service: "block_volumes",
  },
  shared: {
    name: "Shared volume",
    purpose: "A folder that many leases in a region can have at once.",
    service: "shared_files",
  },
  objects: { name: "Objects", purpose: "Buckets, for any S3 client.", service: "objects" },
};

export function useStorageClasses() {
  return useQuery({
    queryKey: ["storage-classes"],
    queryFn: async () => (await call(sharedApi.GET("/v1/storage-classes"))).items,
  });
}

export function hasClass(classes: StorageClass[], wanted: StorageClass["id"]): boolean {
  return classes.some(({ id, available }) => id === wanted && available);
}

/** The server says this only in words. */
export function hasBackupStore(classes: StorageClass[]): boolean {
  return classes.some(({ id, backup }) => id === "block" && !backup.startsWith("None"));
}
