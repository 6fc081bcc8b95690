// An offer, between the API and its form.
import type { FormValidateInput } from "@mantine/form";
import type { Operator } from "../../api/clients";
import { hasCode, Problem } from "../../api/problem";
import { FIXED_TERMS, METER_UNITS, type Meter, type Term } from "../../billing/terms";
import { amount, positiveAmount, unlessEmpty, wholeNumber } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { canLend, isShare, type Isolation } from "../../leases/isolation";
import type { Product } from "../../leases/products";
import { futureTime, numberOrNull, percentage } from "../controls/rules";
import { timeOf, typedTime } from "../controls/TimeInput";

export type Offer = Operator<"Offer">;

export const METERS = Object.keys(METER_UNITS) as Meter[];

const PRICED_TERMS = [...FIXED_TERMS, "reserved", "interruptible"] satisfies Term[];

function each<Key extends string, Value>(keys: Key[], value: (key: Key) => Value) {
  return Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, Value>;
}

/** With no `offer`, a new one's. */
export function draftOf(offer?: Offer) {
  const priceOf = (term: Term) => offer?.terms.find((price) => price.term === term);
  return {
    id: offer?.id ?? "",
    gpu_model: offer?.gpu_model ?? "",
    product: offer?.product ?? "pod",
    one_tenant_per_host: offer?.one_tenant_per_host ?? false,
    isolation: offer?.isolation ?? ("dedicated" as Isolation),
    price_per_gpu_hour: offer?.price_per_gpu_hour ?? "",
    billed_by: offer?.billed_by ?? "second",
    disk_gib_per_gpu: String(offer?.disk_gib_per_gpu ?? ""),
    lends_idle_time: offer?.lends_idle_time ?? true,
    lot: String(offer?.lot ?? 1),
    terms: each(PRICED_TERMS, (term) => priceOf(term)?.price_per_gpu_hour ?? ""),
    terms_only: offer?.terms_only ?? false,
    early_end: offer?.early_end ?? "",
    meters: each(METERS, (meter) => {
      const saved = offer?.meters.find((price) => price.meter === meter);
      return { price: saved?.price ?? "", included: String(saved?.included ?? "") };
    }),
    setup_fee: {
      description: offer?.setup_fee?.description ?? "",
      amount: offer?.setup_fee?.amount ?? "",
    },
    service_level: {
      objective: offer?.service_level?.objective ?? "",
      credit: offer?.service_level?.credit ?? "",
      cap: offer?.service_level?.cap ?? "",
    },
    private_to: offer?.private_to ?? "",
    is_pilot: Boolean(offer?.pilot),
    pilot: {
      ends_at: offer?.pilot ? typedTime(offer.pilot.ends_at) : "",
      spend_cap: offer?.pilot?.spend_cap ?? "",
    },
    begins_later: false,
    effective_at: "",
    confirm_prices: false,
  };
}

export type Draft = ReturnType<typeof draftOf>;

/** The fields that choosing a product fills in. What it cannot have is emptied. */
export function soldAs(product: Product, { terms }: Draft): Partial<Draft> {
  return {
    product,
    one_tenant_per_host: false,
    ...(product !== "pod" && { isolation: "dedicated" }),
    ...(product === "metal" && { disk_gib_per_gpu: "", terms: { ...terms, interruptible: "" } }),
  };
}

const isPilot = (draft: Draft) => draft.is_pilot && draft.private_to !== "";

/** An objective with no credit promises nothing, so a credit of zero is no service level. */
const earnsCredit = ({ service_level }: Draft) => Number(service_level.credit) > 0;

export function rulesFor(offer?: Offer): FormValidateInput<Draft> {
  return {
    id: required("Enter a name."),
    gpu_model: required("Enter a GPU model."),
    price_per_gpu_hour: amount,
    // The API cannot put a disk size back to the default.
    disk_gib_per_gpu: offer?.disk_gib_per_gpu ? wholeNumber : unlessEmpty(wholeNumber),
    lot: (text, { isolation }) => (isShare(isolation) ? null : wholeNumber(text)),
    terms: each(PRICED_TERMS, () => unlessEmpty(amount)),
    terms_only: (isSet, { terms }) =>
      isSet && !Object.values(terms).join("").trim() ? "Give at least one term a price." : null,
    early_end: offer ? percentage : unlessEmpty(percentage),
    meters: each(METERS, (meter) => ({
      price: (text: string, { meters }: Draft) =>
        meters[meter].included.trim() ? amount(text) : unlessEmpty(amount)(text),
      included: unlessEmpty(wholeNumber),
    })),
    setup_fee: {
      description: (text, { setup_fee }) =>
        Number(setup_fee.amount) ? required("Say what it is for.")(text) : null,
      amount: unlessEmpty(amount),
    },
    service_level: {
      objective: (text, draft) => (earnsCredit(draft) ? percentage(text) : null),
      credit: (text, { service_level: { objective, cap } }) =>
        /^\d+(\.\d{1,4})?$/.test(text.trim()) || !(text + objective + cap).trim()
          ? null
          : "Enter a percentage, or 0 for no service level.",
      cap: (text, draft) => (earnsCredit(draft) ? percentage(text) : null),
    },
    pilot: {
      ends_at: (text, draft) =>
        isPilot(draft) && !(offer?.pilot && text === typedTime(offer.pilot.ends_at))
          ? futureTime(text)
          : null,
      spend_cap: (text, draft) => (isPilot(draft) ? positiveAmount(text) : null),
    },
    effective_at: (text, { begins_later }) => (begins_later ? futureTime(text) : null),
  };
}

function pricesOf({ price_per_gpu_hour, terms, meters, setup_fee: fee }: Draft) {
  return {
    price_per_gpu_hour: price_per_gpu_hour.trim(),
    terms: PRICED_TERMS.map((term) => ({ term, price_per_gpu_hour: terms[term].trim() })).filter(
      (term) => term.price_per_gpu_hour,
    ),
    meters: METERS.map((meter) => ({
      meter,
      unit: METER_UNITS[meter],
      price: meters[meter].price.trim(),
      included: numberOrNull(meters[meter].included),
    })).filter(({ price }) => price),
    // An amount of zero is no fee.
    setup_fee: { description: fee.description.trim(), amount: fee.amount.trim() || "0" },
  };
}

function serviceLevelOf(draft: Draft) {
  const { objective, credit, cap } = draft.service_level;
  if (!earnsCredit(draft)) return null;
  return { objective: objective.trim(), credit: credit.trim(), cap: cap.trim() };
}

function conditionsOf(draft: Draft) {
  const { isolation, pilot } = draft;
  return {
    disk_gib_per_gpu: numberOrNull(draft.disk_gib_per_gpu),
    billed_by: draft.billed_by,
    lends_idle_time: canLend(isolation) && draft.lends_idle_time,
    lot: isShare(isolation) ? null : Number(draft.lot),
    terms_only: draft.terms_only,
    early_end: draft.early_end.trim() || null,
    pilot: isPilot(draft)
      ? { ends_at: timeOf(pilot.ends_at), spend_cap: pilot.spend_cap.trim() }
      : null,
  };
}

export function newOfferOf(draft: Draft): Operator<"NewOffer"> {
  return {
    id: draft.id.trim(),
    gpu_model: draft.gpu_model.trim(),
    product: draft.product,
    one_tenant_per_host: draft.one_tenant_per_host,
    isolation: draft.isolation,
    private_to: draft.private_to || null,
    confirm_prices: draft.confirm_prices,
    service_level: serviceLevelOf(draft),
    ...pricesOf(draft),
    ...conditionsOf(draft),
  };
}

/** Sends prices only if they were edited, since today's would replace any that are still to begin. */
export function changeOf(draft: Draft, offer: Offer): Partial<Operator<"OfferChange">> {
  const saved = draftOf(offer);
  const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
  const { pilot, ...conditions } = conditionsOf(draft);
  return {
    ...conditions,
    service_level:
      serviceLevelOf(draft) ?? (offer.service_level && { ...offer.service_level, credit: "0" }),
    ...(differ(draft.pilot, saved.pilot) && { pilot }),
    ...(differ(pricesOf(draft), pricesOf(saved)) && {
      ...pricesOf(draft),
      effective_at: draft.begins_later ? timeOf(draft.effective_at) : null,
      confirm_prices: draft.confirm_prices,
    }),
  };
}

/** For `catch`: a doubt about any price is shown at the box that confirms them all. */
export function atConfirmation(error: unknown): never {
  if (!(error instanceof Problem && hasCode(error, "price_needs_confirmation"))) throw error;
  const doubt = (error.field?.message ?? error.detail).replace(/[;.] [^;.]*confirm_prices.*/s, "");
  throw new Problem(error.status, error.code, `confirm_prices: ${doubt}`);
}
