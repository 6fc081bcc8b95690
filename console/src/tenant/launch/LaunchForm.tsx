// An order, on one screen.
import { Alert, Badge, Group, Stack, Text } from "@mantine/core";
import { useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { Problem } from "../../api/problem";
import { isFixedTerm } from "../../billing/terms";
import { Simulated } from "../../display/badges";
import { Columns, Panel } from "../../display/Panel";
import { useApiForm } from "../../forms/useApiForm";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import type { Shortage, Wish } from "../../leases/placement";
import { describeProduct, isMachine } from "../../leases/products";
import {
  Availability,
  describeOffer,
  describeUnit,
  isAvailable,
  priceOf,
  titleOf,
  unitOf,
  type Offer,
} from "../storefront/offers";
import { OfferBadges } from "../storefront/PriceTerms";
import { AccessPanel } from "./AccessPanel";
import { Advanced } from "./Advanced";
import { Choices } from "./Choices";
import { FittingsPanel } from "./FittingsPanel";
import { ImagePanel, useImageName } from "./ImagePanel";
import { NoRoom } from "./NoRoom";
import { canHave, fieldsOf, orderOf, sizeOf, type Draft, type Template } from "./order";
import { QuotePanel } from "./QuotePanel";
import { SharePicker } from "./SharePicker";
import { RegionField, SizeFields } from "./SizeFields";
import { Summary } from "./Summary";
import { useOrderFields } from "./useOrderFields";
import { WhenPanel } from "./WhenPanel";
import { draftOf, MOST_NODES, wishOf } from "./wish";

function OfferCard({ offer, amongMachines }: { offer: Offer; amongMachines: boolean }) {
  return (
    <>
      <Text fw={600}>{titleOf(offer)}</Text>
      <Text c="dimmed">
        <Text span fw={600} c="var(--mantine-color-text)">
          {priceOf(offer, unitOf(offer))}
        </Text>{" "}
        {describeUnit(offer)}
        {offer.terms_only && ", on a fixed term"}
        {offer.terms.some(({ term }) => term === "interruptible") &&
          `, or ${priceOf(offer, unitOf(offer), "interruptible")} if interruptible`}
      </Text>

      <Text size="xs" c="dimmed" mt={2} mb={8}>
        {describeOffer(offer)}
      </Text>
      <Group gap={6}>
        <Availability offer={offer} />
        <Badge component="span" color="gray" title={offer.isolation_terms.summary}>
          {isMachine(offer)
            ? describeProduct(offer)
            : `${CLASS_NAMES[offer.isolation]}${amongMachines ? " pod" : ""}`}
        </Badge>
        {offer.simulated && <Simulated />}
        <OfferBadges offer={offer} />
      </Group>
    </>
  );
}

export function LaunchForm({ offers, templates }: { offers: Offer[]; templates: Template[] }) {
  const [, navigate] = useLocation();
  const [linked] = useSearchParams();

  const offerOf = (id: string | null) => offers.find((offer) => offer.id === id);
  const sellsShares = (id: string) => isShare(offerOf(id)?.isolation ?? null);
  const lotOf = (id: string) => offerOf(id)?.lot ?? 1;
  const productOf = (draft: Draft) => offerOf(draft.offer)?.product ?? "pod";
  const wishFrom = (draft: Draft) => wishOf(draft, offerOf(draft.offer));
  const [refusal, setRefusal] = useState<{ wish: string; shortage: Shortage }>();
  const element = useRef<HTMLFormElement>(null);

  async function order(draft: Draft, wait?: string) {
    const body = { ...orderOf(draft, offerOf(draft.offer)), wait };
    try {
      const { id } = await call(tenantApi.POST("/v1/leases", { body }));
      navigate(`/leases/${id}`);
    } catch (error) {
      if (!(error instanceof Problem && error.shortage)) throw error;
      setRefusal({ wish: JSON.stringify(wishFrom(draft)), shortage: error.shortage });
    }
  }

  const suggested = offerOf(linked.get("offer")) ?? offers.find(isAvailable) ?? offers[0];
  const fields = useOrderFields(productOf, (draft) => wishFrom(draft).term);
  const form = useApiForm<Draft, unknown>({
    initialValues: {
      ...fields.blank,
      ...sizeOf(suggested),
      ...fieldsOf(isMachine(suggested) ? undefined : templates[0]),
      ...(linked.get("term") === "interruptible" && { term: "interruptible" }),
      bid: linked.get("bid") ?? "",
      region: linked.get("region") ?? "",
    },
    validate: {
      ...fields.rules,
      gpus(gpus, { offer }) {
        if (sellsShares(offer)) return null;
        const lot = lotOf(offer);
        if (Number(gpus) < lot) return `Ask for at least ${lot}.`;
        return Number(gpus) % lot === 0 ? null : `Ask for a multiple of ${lot}.`;
      },
      nodes: (nodes, { offer }) =>
        sellsShares(offer) ||
        isMachine(offerOf(offer)) ||
        (Number(nodes) >= 1 && Number(nodes) <= MOST_NODES)
          ? null
          : `Ask for 1 to ${MOST_NODES}.`,
      starts_at(_, draft) {
        const { term, starts_at } = wishFrom(draft);
        const needed = isFixedTerm(term) && draft.later && !sellsShares(draft.offer);
        return needed && !starts_at ? "Choose when it starts." : null;
      },
      ends_at(_, draft) {
        const { term, starts_at = "", ends_at } = wishFrom(draft);
        if (term !== "reserved") return null;
        if (!ends_at) return "Choose when it ends.";
        return ends_at > starts_at ? null : "It must end after it starts.";
      },
    },
    fieldFor: fields.fieldFor,
    submit: (draft) => order(draft),
  });

  const draft = form.values;
  const offer = offerOf(draft.offer);
  const wish = wishFrom(draft);
  function take(alternative: Wish) {
    form.setValues(draftOf(alternative));
    setRefusal(undefined);
    element.current?.querySelector<HTMLElement>("[type=submit]")?.focus();
  }
  async function wait(span: string) {
    if (form.validate().hasErrors) throw new Error("First correct the marked fields below.");
    await order(form.getValues(), span);
  }
  function chooseOffer(id: string) {
    // A number of whole GPUs means the same under another offer of them.
    const keepsSize = !sellsShares(id) && canHave(offerOf(id), Number(draft.gpus));
    form.setValues(keepsSize ? { offer: id } : sizeOf(offerOf(id)));
    form.clearFieldError("gpus");
    if (isMachine(offerOf(id)) === isMachine(offer)) return;
    // A template's ports are not a machine's.
    form.setValues(fieldsOf(isMachine(offer) ? templates[0] : undefined));
    form.clearErrors();
  }
  const product = productOf(draft);
  const image = useImageName(draft, product, templates);
  return (
    <>
      {refusal?.wish === JSON.stringify(wish) && (
        <NoRoom shortage={refusal.shortage} onTake={take} onWait={wait} />
      )}
      <form ref={element} onSubmit={form.send} noValidate>
        <Columns
          aside={
            offer ? (
              <Summary form={form} offer={offer} wish={wish} image={image} />
            ) : (
              <Alert color="yellow">That offer has been taken off sale. Choose another.</Alert>
            )
          }
        >
          <Panel title="GPUs">
            <Stack>
              <Choices
                size="wide"
                label="Offer"
                value={draft.offer}
                onChange={chooseOffer}
                choices={offers.map((one) => ({
                  value: one.id,
                  card: <OfferCard offer={one} amongMachines={offers.some(isMachine)} />,
                }))}
              />
              {offer && isShare(offer.isolation) ? (
                <SharePicker
                  offer={offer}
                  term={wish.term}
                  gpus={Number(draft.gpus)}
                  onChange={(gpus) => form.setFieldValue("gpus", gpus)}
                />
              ) : (
                offer && <SizeFields form={form} offer={offer} />
              )}
              <RegionField form={form} />
            </Stack>
          </Panel>
          {offer && <WhenPanel form={form} offer={offer} wish={wish} />}
          {offer && wish.gpus > 0 && (wish.nodes > 1 || wish.starts_at || wish.ends_at) && (
            <QuotePanel offer={offer} wish={wish} onChange={form.setValues} />
          )}
          <ImagePanel form={form} product={product} templates={templates} />
          <AccessPanel form={form} product={product} />
          <FittingsPanel form={form} offer={offer} />
          <Advanced form={form} product={product} />
        </Columns>
      </form>
    </>
  );
}
