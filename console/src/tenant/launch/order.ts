// From what is typed on the launch screen to an order.
import type { Tenant } from "../../api/clients";
import { extrasPerHour, type Rented } from "../../billing/costs";
import { times } from "../../format/decimal";
import { joinWords, parsePorts, parseVariables, splitWords } from "../../forms/parsing";
import { userDataOf } from "../../images/UserDataField";
import type { OnFault } from "../../leases/faults";
import type { Product } from "../../leases/products";
import { mountsOf, type MountDraft } from "../storage/mounts";
import { leastOf, type Offer } from "../storefront/offers";
import { wishOf, type WishDraft } from "./wish";

export type Template = Tenant<"Template">;

/** No template can have this id. */
export const OWN_IMAGE = "(own)";

/** These belong to one project, so choosing another empties them. */
export const NO_FITTINGS = {
  volumes: [] as MountDraft[],
  network: "",
  network_address: "",
  security_groups: [] as string[],
};

type FittingsDraft = typeof NO_FITTINGS;

export interface Draft extends WishDraft, FittingsDraft {
  public_address: boolean;
  template: string;
  image: string;
  /** The id of a machine's. */
  disk_image: string;
  hostname: string;
  user_data: string;
  name: string;
  project: string;
  ssh_public_key: string;
  command: string;
  env: string;
  secrets: string;
  http_ports: string;
  ports: string;
  on_exit: Tenant<"Lease">["on_exit"];
  on_fault: OnFault;
  username: string;
  password: string;
}

/** The fields that choosing a template fills in. */
export function fieldsOf(template: Template | undefined) {
  return {
    template: template?.id ?? OWN_IMAGE,
    command: joinWords(template?.command ?? []),
    http_ports: template?.http_ports.join(", ") ?? "",
  };
}

/** The fields that choosing an offer fills in: the least of it that is free. */
export function sizeOf(offer: Offer | undefined) {
  const free = offer?.sizes.find(({ available }) => available > 0);
  return { offer: offer?.id ?? "", gpus: free?.gpus ?? (offer ? leastOf(offer) : 1) };
}

export function canHave(offer: Offer | undefined, gpus: number): boolean {
  if (offer?.gpu_counts.length) return offer.gpu_counts.includes(gpus);
  return gpus >= 1 && gpus % (offer?.lot ?? 1) === 0;
}

/** A VM that has powered off cannot be kept running. */
export function onPowerOff({ on_exit }: Draft) {
  return on_exit === "keep" ? "stop" : on_exit;
}

/** On all its nodes. A pod may get more than the offer's least resources, and then pays for what it gets. */
export function rentedUnder(offer: Offer, draft: Draft): Rented {
  const { meters, per_gpu } = offer;
  const gpus = (Number(draft.gpus) || 0) * wishOf(draft, offer).nodes;
  return { gpus, extrasPerHour: per_gpu ? times(extrasPerHour(meters, per_gpu), gpus) : "0" };
}

/** The members of a lease of several nodes are each given a free address. */
export function choosesAddress(draft: Draft, offer: Offer | undefined): boolean {
  return draft.network !== "" && wishOf(draft, offer).nodes === 1;
}

function podOf(draft: Draft) {
  const { template, on_exit, username, password } = draft;
  const own = template === OWN_IMAGE;
  return {
    on_exit,
    ...(own ? { image: draft.image.trim() } : { template }),
    command: splitWords(draft.command),
    env: parseVariables(draft.env),
    secrets: parseVariables(draft.secrets),
    registry_login: own && (username || password) ? { username, password } : undefined,
  };
}

function machineOf(draft: Draft, isMetal: boolean) {
  return {
    on_exit: isMetal ? undefined : onPowerOff(draft),
    image: draft.disk_image,
    hostname: draft.hostname.trim() || undefined,
    user_data: userDataOf(draft.user_data),
  };
}

/** What a node gives a pod or a VM, and a whole server has no use for. */
function hostingOf(draft: Draft) {
  return {
    http_ports: parsePorts(draft.http_ports),
    ports: parsePorts(draft.ports),
    volumes: mountsOf(draft.volumes),
    security_groups: draft.security_groups,
    public_address: draft.public_address,
  };
}

/** All but what is rented. It leaves out what was typed for a field that the product does not have. */
export function contentsOf(draft: Draft, product: Product) {
  const isMetal = product === "metal";
  return {
    ...(product === "pod" ? podOf(draft) : machineOf(draft, isMetal)),
    ...(!isMetal && hostingOf(draft)),
    on_fault: draft.on_fault,
    name: draft.name.trim() || undefined,
    project: draft.project || undefined,
    ssh_public_key: draft.ssh_public_key.trim() || undefined,
    without_ssh_key: true,
    network: draft.network || undefined,
  };
}

export function orderOf(draft: Draft, offer: Offer | undefined) {
  return {
    ...wishOf(draft, offer),
    ...contentsOf(draft, offer?.product ?? "pod"),
    network_address: (choosesAddress(draft, offer) && draft.network_address.trim()) || undefined,
  };
}
