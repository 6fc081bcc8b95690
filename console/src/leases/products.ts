// The products: a pod, a VM or a whole server. The last two are machines, and boot a disk image.
import type { Tenant } from "../api/clients";

export type Product = Tenant<"Offer">["product"];

export const PRODUCT_NAMES: Record<Product, string> = {
  pod: "Pod",
  vm: "Virtual machine",
  metal: "Dedicated server",
};

/** For the middle of a sentence. */
export const NOUNS: Record<Product, string> = { pod: "pod", vm: "VM", metal: "server" };

export function isMachine(sold: { product: Product } | undefined): boolean {
  return sold !== undefined && sold.product !== "pod";
}

export function describeProduct(offer: Pick<Tenant<"Offer">, "product" | "one_tenant_per_host">) {
  return `${PRODUCT_NAMES[offer.product]}${offer.one_tenant_per_host ? ", own host" : ""}`;
}
