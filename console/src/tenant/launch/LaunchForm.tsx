// An order, on one screen.
import {
  Alert,
  Badge,
  Group,
  NativeSelect,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { Problem } from "../../api/problem";
import { isFixedTerm, isPrepaid } from "../../billing/terms";
import { Simulated } from "../../display/badges";
import { Columns, Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { plural } from "../../format/quantity";
import { parsePorts, parses, parseVariables, splitWords } from "../../forms/parsing";
import { PublicKeyField, refusePrivateKey } from "../../forms/PublicKeyField";
import type { Rule } from "../../forms/rules";
import { required, useApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { useImages } from "../../images/image";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import type { Shortage, Wish } from "../../leases/placement";
import { describeProduct, isMachine, NOUNS } from "../../leases/products";
import { useProjects } from "../../members/projects";
import { useMayRunIn } from "../organisation/access";
import { useSshKeys } from "../queries";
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
import { Advanced } from "./Advanced";
import { Choices } from "./Choices";
import { FittingsPanel } from "./FittingsPanel";
import { MachineImagePanel, PodImagePanel } from "./ImagePanel";
import { NoRoom } from "./NoRoom";
import {
  canHave,
  fieldsOf,
  NO_FITTINGS,
  orderOf,
  OWN_IMAGE,
  sizeOf,
  type Draft,
  type Template,
} from "./order";
import { QuotePanel } from "./QuotePanel";
import { SharePicker } from "./SharePicker";
import { RegionField, SizeFields } from "./SizeFields";
import { Summary } from "./Summary";
import { WhenPanel } from "./WhenPanel";
import { draftOf, MOST_NODES, usualPeriod, wishOf } from "./wish";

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

function describeKeys(saved: number, product: Offer["product"]): string {
  if (saved > 0)
    return `Optional: ${plural(saved, "saved key")} will open this ${NOUNS[product]} anyway.`;
  return product === "pod"
    ? "Optional: with no key, use the browser terminal, or save a key later."
    : "It is given to the image’s default user at the first boot.";
}

export function LaunchForm({ offers, templates }: { offers: Offer[]; templates: Template[] }) {
  const [, navigate] = useLocation();
  const linked = useSearchParams()[0].get("offer");
  const now = useNow();
  const mayRunIn = useMayRunIn();
  const projects = useProjects().options.filter(({ value }) => mayRunIn(value));
  const keys = useSshKeys().data ?? [];

  const offerOf = (id: string | null) => offers.find((offer) => offer.id === id);
  const sellsShares = (id: string) => isShare(offerOf(id)?.isolation ?? null);
  const lotOf = (id: string) => offerOf(id)?.lot ?? 1;
  const productOf = (draft: Draft) => offerOf(draft.offer)?.product ?? "pod";
  const savedKeysOf = (draft: Draft) =>
    keys.filter(({ project }) => !project || project === draft.project).length;
  /** A field is not checked while it is hidden. */
  const onlyFor = (products: Offer["product"][], rule: Rule) => (text: string, draft: Draft) =>
    products.includes(productOf(draft)) ? rule(text) : null;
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

  const suggested = offerOf(linked) ?? offers.find(isAvailable) ?? offers[0];
  const form = useApiForm<Draft, unknown>({
    initialValues: {
      ...sizeOf(suggested),
      ...fieldsOf(isMachine(suggested) ? undefined : templates[0]),
      ...usualPeriod(now),
      ...NO_FITTINGS,
      public_address: false,
      nodes: 1,
      within: "region",
      region: "",
      later: false,
      term: "on_demand",
      auto_renew: false,
      image: "",
      disk_image: "",
      hostname: "",
      user_data: "",
      name: "",
      project: (projects.find(({ label }) => label === "default") ?? projects[0])?.value ?? "",
      ssh_public_key: "",
      env: "",
      secrets: "",
      ports: "",
      on_exit: "keep",
      on_fault: "wait",
      username: "",
      password: "",
    },
    validate: {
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
      on_exit: (on_exit, draft) =>
        on_exit === "terminate" && productOf(draft) !== "metal" && isPrepaid(wishFrom(draft).term)
          ? "A lease on a fixed term or a reservation cannot terminate itself. Keep it running, or stop it."
          : null,
      image: (image, draft) =>
        productOf(draft) === "pod" && draft.template === OWN_IMAGE && !image.trim()
          ? "Name an image."
          : null,
      disk_image: onlyFor(["vm", "metal"], required("Choose an image.")),
      ssh_public_key: (text, draft) =>
        productOf(draft) !== "pod" && savedKeysOf(draft) === 0 && !(text + draft.user_data).trim()
          ? "Paste a key, or set up a login in the user data. Nobody could log in otherwise."
          : refusePrivateKey(text),
      command: onlyFor(["pod"], parses(splitWords)),
      env: onlyFor(["pod"], parses(parseVariables)),
      secrets: onlyFor(["pod"], parses(parseVariables)),
      http_ports: onlyFor(["pod", "vm"], parses(parsePorts)),
      ports: onlyFor(["pod", "vm"], parses(parsePorts)),
    },
    fieldFor: {
      registry_login: "username",
      unknown_image: "disk_image",
      image_deprecated: "disk_image",
      image_not_ready: "disk_image",
    },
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
  const disks = useImages(product !== "pod").data;
  const image =
    product === "pod"
      ? (templates.find(({ id }) => id === draft.template)?.image ?? draft.image)
      : (disks?.find(({ id }) => id === draft.disk_image)?.name ?? "");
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
          {product === "pod" ? (
            <PodImagePanel form={form} templates={templates} />
          ) : (
            <MachineImagePanel form={form} />
          )}
          <Panel title="Name and access">
            <Stack>
              <SimpleGrid cols={{ base: 1, xs: 2 }}>
                <TextInput
                  label="Name"
                  placeholder="Made up if left empty"
                  autoComplete="off"
                  autoCapitalize="none"
                  {...form.getInputProps("name")}
                />
                <NativeSelect
                  label="Project"
                  data={projects}
                  {...form.getInputProps("project")}
                  onChange={({ target }) =>
                    form.setValues({ project: target.value, ...NO_FITTINGS })
                  }
                />
                {product !== "pod" && (
                  <TextInput
                    label="Hostname"
                    placeholder="Its name, if left empty"
                    {...VERBATIM}
                    {...form.getInputProps("hostname")}
                  />
                )}
              </SimpleGrid>
              <PublicKeyField
                label="SSH public key"
                rows={2}
                description={describeKeys(savedKeysOf(draft), product)}
                {...form.getInputProps("ssh_public_key")}
              />
            </Stack>
          </Panel>
          <FittingsPanel form={form} offer={offer} />
          <Advanced form={form} product={product} />
        </Columns>
      </form>
    </>
  );
}
