// Sorts operations under subjects, by the first word of their paths, and searches them.
import { humanise } from "../format/quantity";
import type { Operation } from "./document";

const SUBJECTS = {
  Leases: "leases",
  "What is sold": "storefront logo brand offers templates imports service-prices",
  "Finding room": "availability calendar quote pools headroom demand maintenance",
  "The fleet": "overview capacity fleet-map nodes join-tokens",
  "VMs and servers": "images standard-images metal metal-baselines",
  Clusters: "clusters cluster-versions",
  Faults: "outages repairs automation baselines operations",
  Networks: "networks security-groups addresses address-pools",
  Storage: "volumes copies buckets object-keys storage-classes wipe-receipts",
  Inference: "models endpoints",
  "The market": "market federation partners sources",
  Suppliers: "supplier suppliers supplied-nodes earnings payouts payout-runs",
  Organisations: "account organisations projects sign-up-policy",
  Billing: "balance usage usage-events billing budgets promotions payments checkouts stripe",
  Invoices: "invoices open-invoices invoice-key credit-notes ledger seller tax-rates closes",
  Economics: "economics costs inventory reconciliations",
  Access: "members invitations api-keys ssh-keys audit",
  "Signing in": "session oidc password-resets cli-logins me sign-ups",
  Support: "tickets support-tiers support-time webhooks mail",
  "OpenAI's API": "openai",
  "Lambda Cloud's API": "lambda",
  "The server": "healthz metrics openapi servers launch-checklist",
};

const SUBJECT_OF_WORD = new Map(
  Object.entries(SUBJECTS).flatMap(([subject, words]) =>
    words.split(" ").map((word) => [word, subject] as const),
  ),
);

/** A word that is not listed is a subject of its own. */
export function subjectOf({ path }: Operation): string {
  const word = /^(?:\/operator)?(?:\/v1)?\/([^/.]*)/.exec(path)?.[1] ?? path;
  return SUBJECT_OF_WORD.get(word) ?? humanise(word.replaceAll("-", "_"));
}

/** Leaves out subjects that have no operations. */
export function bySubject(operations: Operation[]): [string, Operation[]][] {
  const groups = new Map(Object.keys(SUBJECTS).map((subject) => [subject, [] as Operation[]]));
  for (const operation of operations) {
    const subject = subjectOf(operation);
    groups.set(subject, [...(groups.get(subject) ?? []), operation]);
  }
  return [...groups].filter(([, members]) => members.length > 0);
}

/** Those that have every word of `search`. */
export function matching(operations: Operation[], search: string): Operation[] {
  const words = search.toLowerCase().split(/\s+/);
  return operations.filter((operation) => {
    const { method, path, summary, operationId, description } = operation;
    const permission = description?.split("`")[1];
    const parts = [method, path, summary, operationId, permission, subjectOf(operation)];
    const text = parts.join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
