// An order, on one screen.
import {
  Alert,
  Badge,
  Checkbox,
  Group,
  NativeSelect,
  NumberInput,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useLocation, useSearchParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { Simulated } from "../../display/badges";
import { Columns, Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { plural } from "../../format/quantity";
import { parsePorts, parses, parseVariables, splitWords } from "../../forms/parsing";
import { useApiForm } from "../../forms/useApiForm";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import { useProjects } from "../../members/projects";
import { useMayRunIn } from "../organisation/access";
import { useSshKeys } from "../queries";
import {
  Availability,
  describeOffer,
  describeUnit,
  isAvailable,
  mostOf,
  priceOf,
  priceOn,
  pricesOf,
  titleOf,
  unitOf,
  type Offer,
} from "../storefront/offers";
import { OfferBadges } from "../storefront/PriceTerms";
import { Advanced } from "./Advanced";
import { Choices } from "./Choices";
import { PublicKeyField, refusePrivateKey, VERBATIM } from "./fields";
import {
  fieldsOf,
  orderOf,
  OWN_IMAGE,
  rentedUnder,
  sizeOf,
  type Draft,
  type Template,
} from "./order";
import { SharePicker } from "./SharePicker";
import { Summary } from "./Summary";
import { TermChoices } from "./TermChoices";

function OfferCard({ offer }: { offer: Offer }) {
  return (
    <>
      <Text fw={600}>{titleOf(offer)}</Text>
      <Text c="dimmed">
        <Text span fw={600} c="var(--mantine-color-text)">
          {priceOf(offer, unitOf(offer))}
        </Text>{" "}
        {describeUnit(offer)}
        {offer.terms_only && ", on a fixed term"}
      </Text>

      <Text size="xs" c="dimmed" mt={2} mb={8}>
        {describeOffer(offer)}
      </Text>
      <Group gap={6}>
        <Availability offer={offer} />
        <Badge component="span" color="gray" title={offer.isolation_terms.summary}>
          {CLASS_NAMES[offer.isolation]}
        </Badge>
        {offer.simulated && <Simulated />}
        <OfferBadges offer={offer} />
      </Group>
    </>
  );
}

function ImageCard({ name, description }: Pick<Template, "name" | "description">) {
  return (
    <>
      <Text fw={600}>{name}</Text>
      <Text size="xs" c="dimmed" mt={2}>
        {description}
      </Text>
    </>
  );
}

const OWN_CARD = <ImageCard name="Any image" description="From a public or a private registry." />;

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
  // The term that was chosen is kept, in case a later choice of offer has it.
  function termOf(draft: Draft) {
    const offer = offerOf(draft.offer);
    return offer ? priceOn(offer, draft.term).term : draft.term;
  }
  const suggested = offerOf(linked) ?? offers.find(isAvailable) ?? offers[0];
  const form = useApiForm<Draft, { id: string }>({
    initialValues: {
      ...sizeOf(suggested),
      ...fieldsOf(templates[0]),
      term: "on_demand",
      auto_renew: false,
      image: "",
      name: "",
      project: (projects.find(({ label }) => label === "default") ?? projects[0])?.value ?? "",
      ssh_public_key: "",
      env: "",
      secrets: "",
      ports: "",
      on_exit: "keep",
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
      on_exit: (on_exit, draft) =>
        on_exit === "terminate" && termOf(draft) !== "on_demand"
          ? "A lease on a fixed term cannot terminate itself. Keep it running, or stop it."
          : null,
      image: (image, { template }) =>
        template === OWN_IMAGE && !image.trim() ? "Name an image." : null,
      ssh_public_key: refusePrivateKey,
      command: parses(splitWords),
      env: parses(parseVariables),
      secrets: parses(parseVariables),
      http_ports: parses(parsePorts),
      ports: parses(parsePorts),
    },
    fieldFor: { insufficient_capacity: "gpus", registry_login: "username" },
    submit: (draft) => call(tenantApi.POST("/v1/leases", { body: orderOf(draft, termOf(draft)) })),
    onDone: ({ id }) => navigate(`/leases/${id}`),
  });

  const draft = form.values;
  const offer = offerOf(draft.offer);
  function chooseOffer(id: string) {
    // A number of whole GPUs means the same under another offer of them.
    const keepsSize =
      !sellsShares(id) && Number(draft.gpus) >= 1 && Number(draft.gpus) % lotOf(id) === 0;
    form.setValues(keepsSize ? { offer: id } : sizeOf(offerOf(id)));
    form.clearFieldError("gpus");
  }
  const templateOf = (id: string) => templates.find((template) => template.id === id);
  const saved = keys.filter(({ project }) => !project || project === draft.project).length;
  const image = templateOf(draft.template)?.image ?? draft.image;
  return (
    <form onSubmit={form.send} noValidate>
      <Columns
        aside={
          offer ? (
            <Summary form={form} offer={offer} image={image} />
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
              choices={offers.map((one) => ({ value: one.id, card: <OfferCard offer={one} /> }))}
            />
            {offer && isShare(offer.isolation) ? (
              <SharePicker
                offer={offer}
                term={termOf(draft)}
                gpus={Number(draft.gpus)}
                onChange={(gpus) => form.setFieldValue("gpus", gpus)}
              />
            ) : (
              <NumberInput
                label="Number of GPUs"
                description={
                  offer &&
                  `${offer.lot > 1 ? `Sold in lots of ${offer.lot}. ` : ""}One pod can have up to ${mostOf(offer)} right now.`
                }
                styles={{ wrapper: { width: 120 } }}
                min={lotOf(draft.offer)}
                step={lotOf(draft.offer)}
                clampBehavior="none"
                allowDecimal={false}
                allowNegative={false}
                {...form.getInputProps("gpus")}
              />
            )}
          </Stack>
        </Panel>
        {offer && offer.terms.length > 0 && (
          <Panel title="Term">
            <Stack>
              <TermChoices
                prices={pricesOf(offer)}
                rented={rentedUnder(offer, draft)}
                from={now}
                currency={offer.currency}
                value={termOf(draft)}
                onChange={(term) => form.setFieldValue("term", term)}
              />
              {termOf(draft) !== "on_demand" && (
                <Checkbox
                  label="Renew automatically"
                  description="Buys the same term again an hour before each ends, at the price of the day."
                  {...form.getInputProps("auto_renew", { type: "checkbox" })}
                />
              )}
            </Stack>
          </Panel>
        )}
        <Panel title="Image">
          <Stack>
            <Choices
              label="Template"
              value={draft.template}
              onChange={(id) => form.setValues(fieldsOf(templateOf(id)))}
              choices={[
                ...templates.map((one) => ({ value: one.id, card: <ImageCard {...one} /> })),
                { value: OWN_IMAGE, card: OWN_CARD },
              ]}
            />
            {draft.template === OWN_IMAGE && (
              <TextInput
                label="Image name"
                description="With no registry in the name, it comes from Docker Hub."
                placeholder="nvidia/cuda:12.8.0-runtime-ubuntu24.04"
                {...VERBATIM}
                {...form.getInputProps("image")}
              />
            )}
          </Stack>
        </Panel>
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
              <NativeSelect label="Project" data={projects} {...form.getInputProps("project")} />
            </SimpleGrid>
            <PublicKeyField
              label="SSH public key"
              rows={2}
              description={
                saved > 0
                  ? `Optional: ${plural(saved, "saved key")} will open this pod anyway.`
                  : "Optional: with no key, use the browser terminal, or save a key later."
              }
              {...form.getInputProps("ssh_public_key")}
            />
          </Stack>
        </Panel>
        <Advanced form={form} />
      </Columns>
    </form>
  );
}
